# Train, dev and test as binary trees: of a built-in corpus, or of the user's files.


rule binarize:
    input:
        outputs_in("trees"),


rule binarize_corpus:
    input:
        corpus=needs("corpus"),
    output:
        stored("trees"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.CORPUS),
    conda:
        ENVIRONMENT
    params:
        label=label,
    message:
        "Binarizing {params.label}"
    shell:
        "sentitree stage corpus --corpus {input.corpus:q} -o {output:q} 2>&1 | tee {log:q} >&2"


rule binarize_trees:
    input:
        train=needs("train"),
        dev=needs("dev"),
        test=needs("test"),
        parser=needs("parser"),
    output:
        stored("trees"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.BINARIZE),
    conda:
        ENVIRONMENT
    params:
        label=label,
        train=given("train"),
        dev=given("dev"),
        test=given("test"),
        settings=given("settings"),
    message:
        "Binarizing {params.label}"
    shell:
        "sentitree stage binarize --train {params.train:q} --dev {params.dev:q}"
        " --test {params.test:q} --parser {input.parser:q} --settings {params.settings:q}"
        " -o {output:q} 2>&1 | tee {log:q} >&2"


rule deal_fold:
    input:
        trees=needs("trees"),
    output:
        stored("trees"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.FOLD),
    conda:
        ENVIRONMENT
    params:
        label=label,
        fold=given("fold"),
    message:
        "Making {params.label}"
    shell:
        "sentitree stage fold --trees {input.trees:q} --fold {params.fold} -o {output:q}"
        " 2>&1 | tee {log:q} >&2"


rule make_two_classes:
    input:
        trees=needs("trees"),
    output:
        stored("trees"),
    log:
        LOG,
    wildcard_constraints:
        key=keys_of(stages.TWO_CLASS),
    conda:
        ENVIRONMENT
    params:
        label=label,
    message:
        "Making {params.label}"
    shell:
        "sentitree stage two-class --trees {input.trees:q} -o {output:q} 2>&1 | tee {log:q} >&2"
