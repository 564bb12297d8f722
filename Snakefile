# download → parser → binarize → subset → train → aggregate. See docs/guides/pipeline.md.
# Each step's file has the rules that do its work, and a target of the step's name.


include: "workflow/rules/common.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/parser.smk"
include: "workflow/rules/binarize.smk"
include: "workflow/rules/subset.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/aggregate.smk"


rule all:
    """The whole study, published in results/."""
    default_target: True
    input:
        rules.aggregate.input,
    message:
        "Finished all"
