rule subset_vectors:
    """What the models read at the leaves of one set of trees. The verb says which kind:

    subset  the vectors of the trees' words
    spacy   the same, from an installed spaCy pipeline
    encode  an encoder's states of the trees' sentences
    """
    input:
        source=needed_from("downloads"),
        trees=needed_from("trees"),
    output:
        STORE / "vectors/{key}/manifest.json",
    log:
        LOGS / "{key}.log",
    conda:
        ENVIRONMENT
    threads: subset_threads
    resources:
        gpu=gpus,
    params:
        label=step_label,
        verb=step_verb,
        options=all_options,
        folder=step_folder,
    message:
        "Making vectors: {params.label}"
    shell:
        "sentitree stage {params.verb} {params.options:q}"
        " -o {params.folder:q} 2>&1 | tee {log:q} >&2"


rule subset:
    """Every set of vectors that the study needs."""
    input:
        everything_in("vectors"),
    message:
        "Finished subset"
