# The vectors of the data's words.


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
