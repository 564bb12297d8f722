rule binarize_trees:
    """Train, dev and test as binary trees. The verb says what they are made from:

    corpus     the treebank, or the demo's corpus
    binarize   the user's files, whose raw text the parser reads
    fold       other trees, split again
    two-class  other trees, without the neutral sentences
    fraction   other trees, with a share of their training split
    """
    input:
        corpus=needed_from("downloads"),
        parser=needed_from("parser"),
        other_trees=needed_from("trees"),
    output:
        STORE / "trees/{key}/manifest.json",
    log:
        LOGS / "{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        label=step_label,
        verb=step_verb,
        options=all_options,
        folder=step_folder,
    message:
        "Making trees: {params.label}"
    shell:
        "sentitree stage {params.verb} {params.options:q}"
        " -o {params.folder:q} 2>&1 | tee {log:q} >&2"


rule binarize:
    """Every set of trees that the study needs."""
    input:
        everything_in("trees"),
    message:
        "Finished binarize"
