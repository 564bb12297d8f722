# Each target sets up .venv first where it is missing.
PYTHON ?= python3
# Extra options for pip, such as the index of a CPU or CUDA build of torch.
PIP_OPTIONS ?=
CORES ?= 8

export PATH := $(CURDIR)/.venv/bin:$(PATH)
INSTALLED := .venv/installed
PARALLEL := --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: demo quick contextual large sentiment ready-model all model extended tables lock dvc-lock test test-slow test-lowest test-browser test-latex lint bench setup chain

demo quick contextual large sentiment: $(INSTALLED)
	.venv/bin/snakemake all --cores $(CORES) --config preset=$@

# The preset's best run on dev becomes the package's model. Only that run is trained again.
ready-model: $(INSTALLED)
	.venv/bin/snakemake model --cores $(CORES) --config preset=sentiment
	.venv/bin/python -m sentitree.experiment.ready

all: $(INSTALLED)
	.venv/bin/snakemake --cores $(CORES) all

model: $(INSTALLED)
	.venv/bin/snakemake model --cores $(CORES)

# Runs that have a record are not trained again.
extended: $(INSTALLED)
	.venv/bin/snakemake all --cores $(CORES) --config records=reuse preset=$@

# Each study that has records, from those records.
tables: $(INSTALLED)
	$(if $(wildcard results/records),.venv/bin/snakemake all --cores $(CORES) --config records=reuse)
	for preset in $(patsubst results/%/records,%,$(wildcard results/*/records)); do \
		.venv/bin/snakemake all --cores $(CORES) --config records=reuse preset=$$preset || exit; \
	done

# The picture of the rules, by Graphviz. Only a finished study shows those that follow a choice on dev.
chain: demo
	.venv/bin/snakemake publish --rulegraph --forceall --config preset=demo > .snakemake/chain.dot
	tred .snakemake/chain.dot | dot -Tsvg -Grankdir=LR -o docs/chain.svg

# SAME names the refactored units, or is `all`. NEW names those that may compute something else.
lock: $(INSTALLED)
	.venv/bin/python -m tools.revisions --same $(SAME) --new $(NEW)

# dvc.lock as a fresh clone writes it, so that it lists no weights.
dvc-lock: $(INSTALLED)
	tools/renew-dvc-lock

test: $(INSTALLED)
	.venv/bin/pytest $(PARALLEL) -m "not slow and not browser and not latex"

test-slow: $(INSTALLED)
	.venv/bin/pytest $(PARALLEL) -m slow

# The tests on the lowest versions that pyproject.toml allows, in an environment of their own.
# For a CPU build of torch, give UV_OPTIONS="--torch-backend cpu". TESTS narrows the tests.
test-lowest:
	$(PYTHON) -m venv --clear .venv-lowest
	.venv-lowest/bin/python -m pip install --quiet uv --constraint constraints.txt markdown-it-py pytest pytest-xdist
	.venv-lowest/bin/uv pip install --quiet --python .venv-lowest $(UV_OPTIONS) \
		--resolution lowest-direct --editable ".[context]"
	PATH="$(CURDIR)/.venv-lowest/bin:$$PATH" NUMBA_CACHE_DIR="$(CURDIR)/.venv-lowest/numba" \
		.venv-lowest/bin/pytest $(PARALLEL) -m "not slow and not browser and not latex" $(TESTS)

test-browser: $(INSTALLED)
	.ci/install-browser
	.venv/bin/pytest -m browser

test-latex: $(INSTALLED)
	.ci/install-latex
	.venv/bin/pytest -m latex

lint: $(INSTALLED)
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/deptry src
	.venv/bin/snakefmt --check Snakefile workflow
	.venv/bin/snakemake --lint

bench: $(INSTALLED)
	.venv/bin/sentitree bench

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet $(PIP_OPTIONS) --constraint constraints.txt --editable ".[context,dev]"
	touch $@
