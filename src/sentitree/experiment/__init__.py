"""The grid and the plan of keyed steps. Imports no torch."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# The pipeline's own files: in the wheel, or else in the checkout that holds the package.
PIPELINE = _PACKAGE / "pipeline" if (_PACKAGE / "pipeline").is_dir() else _PACKAGE.parent.parent
# What the Snakefile of a project from `sentitree init` includes.
WORKFLOW = str(PIPELINE / "Snakefile")
