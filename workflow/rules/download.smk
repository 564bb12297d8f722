# The treebank and the word vectors, checked against their checksums.


rule download:
    input:
        outputs_in("downloads"),


rule fetch_treebank:
    output:
        stored("downloads"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.TREEBANK),
    localrule: True  # a cluster's nodes may have no network
    conda:
        ENVIRONMENT
    params:
        label=label,
        remote=given("remote"),
        folders=given("folders"),
        scratch=given("scratch"),
    message:
        "Fetching {params.label}"
    shell:
        "sentitree stage treebank --remote {params.remote:q} --folders {params.folders:q}"
        " --scratch {params.scratch:q} -o {output:q} 2>&1 | tee {log:q} >&2"


rule fetch_vector_file:
    output:
        stored("downloads"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.VECTOR_FILE),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        label=label,
        remote=given("remote"),
        folders=given("folders"),
        scratch=given("scratch"),
    message:
        "Fetching {params.label}"
    shell:
        "sentitree stage vector-file --remote {params.remote:q} --folders {params.folders:q}"
        " --scratch {params.scratch:q} -o {output:q} 2>&1 | tee {log:q} >&2"


rule fetch_token_table:
    output:
        stored("downloads"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.TOKEN_TABLE),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        label=label,
        name=given("name"),
        table=given("table"),
        folders=given("folders"),
    message:
        "Fetching {params.label}"
    shell:
        "sentitree stage token-table --name={params.name:q} --table {params.table:q}"
        " --folders {params.folders:q} -o {output:q} 2>&1 | tee {log:q} >&2"


rule fetch_encoder:
    output:
        stored("downloads"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.ENCODER),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        label=label,
        name=given("name"),
        known=given("known"),
        folders=given("folders"),
    message:
        "Fetching {params.label}"
    shell:
        "sentitree stage encoder --name={params.name:q} --known {params.known:q}"
        " --folders {params.folders:q} -o {output:q} 2>&1 | tee {log:q} >&2"


rule generate_demo:
    output:
        stored("downloads"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.DEMO),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        label=label,
        sentences=given("sentences"),
    message:
        "Generating the {params.label}"
    shell:
        "sentitree stage demo --sentences {params.sentences} -o {output:q} 2>&1 | tee {log:q} >&2"
