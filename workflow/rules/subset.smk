# The vectors of the data's words, or an encoder's states of its sentences.


rule subset:
    input:
        outputs_in("vectors"),


rule subset_vectors:
    input:
        source=needs("source"),
        trees=needs("trees"),
    output:
        stored("vectors"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.SUBSET),
    conda:
        ENVIRONMENT
    params:
        label=label,
        source=given("source"),
        words=given("words"),
        dimensions=given("dimensions"),
        name=given("name"),
    message:
        "Subsetting {params.label}"
    shell:
        "sentitree stage subset --source {params.source:q} --trees {input.trees:q}"
        " --words {params.words:q} --dimensions {params.dimensions} --name={params.name:q}"
        " -o {output:q} 2>&1 | tee {log:q} >&2"


rule encode_sentences:
    input:
        source=needs("source"),
        trees=needs("trees"),
    output:
        stored("vectors"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.ENCODE),
    conda:
        ENVIRONMENT
    threads: 8  # every run waits for this job
    params:
        label=label,
        settings=given("settings"),
        dimensions=given("dimensions"),
        device=given("device"),
        folders=given("folders"),
        scratch=given("scratch"),
    message:
        "Encoding with {params.label}"
    shell:
        "sentitree stage encode --source {input.source:q} --trees {input.trees:q}"
        " --settings {params.settings:q} --dimensions {params.dimensions} --device {params.device}"
        " --folders {params.folders:q} --scratch {params.scratch:q}"
        " -o {output:q} 2>&1 | tee {log:q} >&2"
