# The analyses, the records, tables and figures from those, and the exported model.


rule aggregate:
    input:
        unless_published,


rule analyse:
    input:
        run=needs("run"),
        trees=needs("trees"),
        extra_vectors=needs("extra_vectors"),
        vectors=needs_of_its_run,
    output:
        stored("reports"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.ANALYSES),
    conda:
        ENVIRONMENT
    params:
        label=label,
        settings=given("settings"),
    message:
        "Making {params.label}"
    shell:
        "sentitree stage analyses --run {input.run:q} --trees {input.trees:q}"
        " --extra-vectors {input.extra_vectors:q} --settings {params.settings:q}"
        " -o {output:q} 2>&1 | tee {log:q} >&2"


rule score_parser:
    input:
        parser=needs("parser"),
        trees=needs("trees"),
        run=needs("run"),
        vectors=needs_of_its_run,
    output:
        stored("reports"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.PARSER_TABLE),
    conda:
        ENVIRONMENT
    params:
        label=label,
        plugins=plugin_options,
    message:
        "Making {params.label}"
    shell:
        "sentitree stage parser-table --parser {input.parser:q} --trees {input.trees:q}"
        " --run {input.run:q} {params.plugins:q} -o {output:q} 2>&1 | tee {log:q} >&2"


rule collect:
    input:
        runs_and_analyses=needs_all,
    output:
        stored("reports"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.COLLECT),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        label=label,
        config=config_option,
    message:
        "Collecting {params.label}"
    shell:
        "sentitree stage run {wildcards.key} {params.config:q} 2>&1 | tee {log:q} >&2"


rule summarize:
    input:
        records=needs("records"),
    output:
        stored("reports"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.REPORT),
    conda:
        ENVIRONMENT
    params:
        label=label,
    message:
        "Making {params.label}"
    shell:
        "sentitree stage report --records {input.records:q} -o {output:q} 2>&1 | tee {log:q} >&2"


rule publish:
    input:
        to_publish,
    output:
        touch(PUBLISHING),
    log:
        plan.logs / "publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        config=config_option,
    message:
        f"Publishing to {plan.results}"
    shell:
        "sentitree stage publish {params.config:q} 2>&1 | tee {log:q} >&2"


onsuccess:
    PUBLISHING.unlink(missing_ok=True)
