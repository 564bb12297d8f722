# Four rules write to store/reports/. The first letter of a key tells which.


rule analyse:
    """What one deep net's layers compute: Figure 3 and Table 2 of its paper."""
    input:
        run=needed_from("runs"),
        trees=needed_from("trees"),
        vectors=needed_from("vectors"),
    output:
        STORE / "reports/{key,a[0-9a-f]+}/manifest.json",
    log:
        LOGS / "{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        label=step_label,
        run=argument("run"),
        trees=argument("trees"),
        vectors=argument("extra_vectors"),
        settings=argument("settings"),
        folder=step_folder,
    message:
        "Making {params.label}"
    shell:
        "sentitree stage analyses --run={params.run:q} --trees={params.trees:q}"
        " --extra-vectors={params.vectors:q} --settings={params.settings:q}"
        " -o {params.folder:q} 2>&1 | tee {log:q} >&2"


rule score_parser:
    """How the best run scores on the parser's trees, beside the given ones."""
    input:
        parser=needed_from("parser"),
        run=needed_from("runs"),
        trees=needed_from("trees"),
        vectors=needed_from("vectors"),
    output:
        STORE / "reports/{key,b[0-9a-f]+}/manifest.json",
    log:
        LOGS / "{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        parser=argument("parser"),
        run=argument("run"),
        trees=argument("trees"),
        plugins=plugin_options,
        folder=step_folder,
    message:
        "Making the parser's table"
    shell:
        "sentitree stage parser-table --parser={params.parser:q} --run={params.run:q}"
        " --trees={params.trees:q} {params.plugins:q}"
        " -o {params.folder:q} 2>&1 | tee {log:q} >&2"


rule collect:
    """A record of each run and analysis. They are too many to list, so the job plans again."""
    input:
        runs=needed_from("runs"),
        trees=needed_from("trees"),
        analyses=needed_from("reports"),
    output:
        STORE / "reports/{key,c[0-9a-f]+}/manifest.json",
    log:
        LOGS / "{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        config=config_as_json,
    message:
        "Collecting the records"
    shell:
        "sentitree stage collect {wildcards.key} --config {params.config:q} 2>&1 | tee {log:q} >&2"


rule summarize:
    """The tables, figures and pages, from the records alone."""
    input:
        records=needed_from("reports"),
    output:
        STORE / "reports/{key,d[0-9a-f]+}/manifest.json",
    log:
        LOGS / "{key}.log",
    conda:
        ENVIRONMENT
    threads: 4  # for the figures
    params:
        records=argument("records"),
        folder=step_folder,
    message:
        "Making tables and figures"
    shell:
        "sentitree stage report --records={params.records:q}"
        " -o {params.folder:q} 2>&1 | tee {log:q} >&2"


rule publish:
    """Copies the report to results/, and exports the best run as results/model."""
    input:
        report_and_best_run=wanted,
    output:
        touch(session.flags / "published"),
    log:
        LOGS / "publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        config=config_as_json,
    message:
        f"Publishing to {session.plan.results}"
    shell:
        "sentitree stage publish --config {params.config:q} 2>&1 | tee {log:q} >&2"


rule aggregate:
    """The report, published in results/."""
    input:
        wanted,
        unless_published,
    message:
        "Finished aggregate"


rule model:
    """The same from records, and results/model with its weights."""
    input:
        with_model,
        unless_published,
    message:
        "Finished model"
