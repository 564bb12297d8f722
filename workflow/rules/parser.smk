# The parser that turns raw text into binary trees.


rule parser:
    input:
        outputs_in("parser"),


rule train_parser:
    input:
        trees=needs("train"),
        vectors=needs("vectors_source"),
    output:
        stored("parser"),
    log:
        LOG,
    priority: 1  # a long job, which would leave the other cores idle if it came last
    conda:
        ENVIRONMENT
    params:
        label=label,
        train=given("train"),
        dev=given("dev"),
        vectors_source=given("vectors_source"),
        vectors_name=given("vectors_name"),
        encoding=given("encoding"),
        settings=given("settings"),
        scratch=given("scratch"),
    message:
        "Training the {params.label}"
    shell:
        "sentitree stage parser --train {params.train:q} --dev {params.dev:q}"
        " --vectors-source {params.vectors_source:q} --vectors-name={params.vectors_name:q}"
        " --encoding {params.encoding:q} --settings {params.settings:q}"
        " --scratch {params.scratch:q} -o {output:q} 2>&1 | tee {log:q} >&2"
