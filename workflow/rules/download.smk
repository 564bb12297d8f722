rule fetch:
    """One source of trees or vectors, checked by its sha256. The verb says which kind:

    treebank     the Stanford Sentiment Treebank
    vector-file  a file of word vectors
    token-table  the token table of a model on the hub
    encoder      a whole encoder, from the hub or from a folder
    demo         the demo's corpus, which is generated
    """
    output:
        STORE / "downloads/{key}/manifest.json",
    log:
        LOGS / "{key}.log",
    localrule: True  # a cluster's nodes may have no network
    conda:
        ENVIRONMENT
    threads: 1
    params:
        label=step_label,
        verb=step_verb,
        options=all_options,
        folder=step_folder,
    message:
        "Fetching {params.label}"
    shell:
        "sentitree stage {params.verb} {params.options:q}"
        " -o {params.folder:q} 2>&1 | tee {log:q} >&2"


rule download:
    """Every source that the study needs."""
    input:
        everything_in("downloads"),
    message:
        "Finished download"
