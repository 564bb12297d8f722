# One job for each grid point and seed. The winners on dev get more seeds.


rule train:
    input:
        outputs_in("runs"),
        after_choices,


rule train_run:
    input:
        trees=needs("trees"),
        vectors=needs("vectors"),
    output:
        stored("runs"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    params:
        label=label,
        settings=given("settings"),
        plugins=plugin_options,
        device=given("device"),
        scratch=given("scratch"),
    message:
        "Training {params.label}"
    shell:
        "sentitree stage train --trees {input.trees:q} --vectors {input.vectors:q}"
        " --settings {params.settings:q} {params.plugins:q} --device {params.device}"
        " --scratch {params.scratch:q} --label {params.label:q}"
        " -o {output:q} 2>&1 | tee {log:q} >&2"


checkpoint choose:
    input:
        runs=needs_all,
    output:
        stored(CHOICES),
    log:
        LOG,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        label=label,
        config=config_option,
    message:
        "Choosing {params.label}"
    shell:
        "sentitree stage run {wildcards.key} {params.config:q} 2>&1 | tee {log:q} >&2"
