# Snakemake decides what runs; DVC versions what it made. `persist` stops DVC from deleting
# finished runs before a stage starts. Your own data and vector files count as part of workflow/,
# where `sentitree stage link` links them.
stages:
  download:
    cmd:
      - sentitree stage link
      - snakemake download
    deps:
      - params.yaml
      - Snakefile
      - workflow/rules # not the links: DVC fails on that of a renamed file, until it is renewed
      - src
    outs:
      - store/downloads: {persist: true}
  parser:
    cmd:
      - sentitree stage link # again, for a fresh clone, where `download` is up to date
      - snakemake parser
    deps:
      - params.yaml
      - Snakefile
      - workflow
      - src
      - store/downloads
    outs:
      - store/parser: {persist: true}
  binarize:
    cmd: snakemake binarize
    deps:
      - params.yaml
      - Snakefile
      - workflow
      - src
      - store/downloads
      - store/parser
    outs:
      - store/trees: {persist: true}
  subset:
    cmd: snakemake subset
    deps:
      - params.yaml
      - Snakefile
      - workflow
      - src
      - store/downloads
      - store/trees
    outs:
      - store/vectors: {persist: true}
  train:
    cmd: snakemake train
    deps:
      - params.yaml
      - Snakefile
      - workflow
      - src
      - store/trees
      - store/vectors
    outs:
      - store/runs: {persist: true}
  aggregate:
    cmd: snakemake aggregate
    params:
      - params.yaml:
    deps:
      - Snakefile
      - workflow
      - src
      - store/parser
      - store/runs
    # These live in git.
    outs:
      - results/tables: {cache: false, persist: true}
      - results/figures: {cache: false, persist: true}
      - results/records: {cache: false, persist: true}
      - results/settings.yaml: {cache: false, persist: true}
      - results/report.html: {cache: false, persist: true}
      - results/README.md: {cache: false, persist: true}
    metrics:
      - results/metrics.json: {cache: false, persist: true}

plots:
  - results/tables/learning_curves.csv:
      template: scatter
      x: epoch
      y: dev_root
  - results/figures
