# Snakemake decides what runs, and DVC versions what it made. See docs/guides/pipeline.md.
#
# `plan` always runs. It reads params.yaml, your data and the code, and writes the keys of each
# later stage to workflow/keys/. A stage runs when those keys change, and then hands them on.
# It starts no Snakemake where `plan` has marked it as idle: the store has all that it makes.
#
# Every output is in git, so a fresh clone is up to date. `persist` stops DVC from deleting an
# output before its stage starts. The weights are no output: `finish` gives them .dvc files.
vars:
  # In a clone, a queued experiment runs the source that was queued with it.
  - source: PYTHONPATH=src\${PYTHONPATH:+:$PYTHONPATH}
  # Snakemake then stops if an edit gives it other keys than `plan` wrote.
  - same_keys: SENTITREE_DVC_STAGE=1

stages:
  plan:
    cmd: ${source} sentitree stage keys
    always_changed: true
    outs:
      - workflow/keys/download: &in_git {cache: false, persist: true}
      - workflow/keys/parser: *in_git
      - workflow/keys/binarize: *in_git
      - workflow/keys/subset: *in_git
      - workflow/keys/train: *in_git
      - workflow/keys/aggregate: *in_git
  download:
    cmd:
      - test -e .snakemake/idle/download || ${source} ${same_keys} snakemake download --config records=reuse
      - cp workflow/keys/download workflow/keys/download.done
    deps: [workflow/keys/download]
    outs:
      - workflow/keys/download.done: *in_git
  parser:
    cmd:
      - test -e .snakemake/idle/parser || ${source} ${same_keys} snakemake parser --config records=reuse
      - cp workflow/keys/parser workflow/keys/parser.done
    deps: [workflow/keys/parser, workflow/keys/download.done]
    outs:
      - workflow/keys/parser.done: *in_git
  binarize:
    cmd:
      - test -e .snakemake/idle/binarize || ${source} ${same_keys} snakemake binarize --config records=reuse
      - cp workflow/keys/binarize workflow/keys/binarize.done
    deps: [workflow/keys/binarize, workflow/keys/parser.done]
    outs:
      - workflow/keys/binarize.done: *in_git
  subset:
    cmd:
      - test -e .snakemake/idle/subset || ${source} ${same_keys} snakemake subset --config records=reuse
      - cp workflow/keys/subset workflow/keys/subset.done
    deps: [workflow/keys/subset, workflow/keys/binarize.done]
    outs:
      - workflow/keys/subset.done: *in_git
  train:
    cmd:
      - test -e .snakemake/idle/train || ${source} ${same_keys} snakemake train --config records=reuse
      - cp workflow/keys/train workflow/keys/train.done
    deps: [workflow/keys/train, workflow/keys/subset.done]
    outs:
      - workflow/keys/train.done: *in_git
  aggregate:
    cmd:
      - test -e .snakemake/idle/aggregate || ${source} ${same_keys} snakemake aggregate --config records=reuse
      - cp workflow/keys/aggregate workflow/keys/aggregate.done
    deps: [workflow/keys/aggregate, workflow/keys/train.done]
    outs:
      - workflow/keys/aggregate.done: *in_git
      - results/tables: *in_git
      - results/figures: *in_git
      - results/records: *in_git
      - results/settings.yaml: *in_git
      - results/report.html: *in_git
      - results/README.md: *in_git
      - results/.published: *in_git
    metrics:
      - results/metrics.json: *in_git
    params:
      - params.yaml:
  finish:
    cmd: ${source} sentitree stage finish
    always_changed: true
    deps: [workflow/keys/aggregate.done]

plots:
  - results/tables/learning_curves.csv:
      template: scatter
      x: epoch
      y: dev_root
  - results/figures
