"""The trained model that the package carries. `make ready-model` writes it."""

from pathlib import Path

READY_NAME = "sentiment"
READY_MODEL = Path(__file__).parents[2] / "ready" / READY_NAME


def model_folder(given: Path) -> Path:
    """The folder that a user means by `given`. One of their own wins over the ready model."""
    return READY_MODEL if given == Path(READY_NAME) and not given.is_dir() else given
