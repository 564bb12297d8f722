rule train_run:
    """One model at one setting and seed. It goes on from its checkpoint in scratch/."""
    input:
        trees=needed_from("trees"),
        vectors=needed_from("vectors"),
    output:
        STORE / "runs/{key}/manifest.json",
    log:
        LOGS / "{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        gpu=gpus,
    params:
        label=argument("label"),
        trees=argument("trees"),
        vectors=argument("vectors"),
        settings=argument("settings"),
        device=argument("device"),
        scratch=argument("scratch"),
        plugins=plugin_options,
        folder=step_folder,
    message:
        "Training {params.label}"
    shell:
        "sentitree stage train --trees={params.trees:q} --vectors={params.vectors:q}"
        " --settings={params.settings:q} --device={params.device:q}"
        " --scratch={params.scratch:q} --label={params.label:q} {params.plugins:q}"
        " -o {params.folder:q} 2>&1 | tee {log:q} >&2"


checkpoint choose:
    """Waits for the runs whose scores on dev decide what else is trained."""
    input:
        runs=awaited,
    output:
        touch(session.flags / "round-{round}"),
    localrule: True
    message:
        "Choosing on dev, and planning what follows"


rule train:
    """Every run that the study needs."""
    input:
        everything_in("runs"),
    message:
        "Finished train"
