rule train_parser:
    """The parser that gives raw text its trees, learnt from a treebank's brackets."""
    input:
        treebank_and_vectors=needed_from("downloads"),
    output:
        STORE / "parser/{key}/manifest.json",
    log:
        LOGS / "{key}.log",
    priority: 1  # a long job, which would leave the other cores idle if it came last
    conda:
        ENVIRONMENT
    threads: 1
    params:
        train=argument("train"),
        dev=argument("dev"),
        encoding=argument("encoding"),
        vectors=argument("vectors_source"),
        vectors_name=argument("vectors_name"),
        settings=argument("settings"),
        scratch=argument("scratch"),
        folder=step_folder,
    message:
        "Training the parser"
    shell:
        "sentitree stage parser --train={params.train:q} --dev={params.dev:q}"
        " --encoding={params.encoding:q} --vectors-source={params.vectors:q}"
        " --vectors-name={params.vectors_name:q} --settings={params.settings:q}"
        " --scratch={params.scratch:q}"
        " -o {params.folder:q} 2>&1 | tee {log:q} >&2"


rule parser:
    """The parser, if the study needs one."""
    input:
        everything_in("parser"),
    message:
        "Finished parser"
