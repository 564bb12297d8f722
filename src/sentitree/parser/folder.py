"""Where a parser is stored, and which one goes with a model."""

from pathlib import Path

from sentitree.errors import InputError
from sentitree.store.folders import Folder

KIND = "parser"  # also its folder's name, in an exported model and in the store
VECTORS = "vectors"
WEIGHTS = "weights.safetensors"
RECORD = "parser.json"


def open_parser_folder(path: Path) -> Folder:
    """The folder of a stored parser, or of the parser inside an exported model."""
    if not (path / "model.json").is_file():
        return Folder(path, KIND)
    if not (path / KIND).is_dir():
        raise InputError(
            f"{path} is a model without a parser; name a parser's folder, or an exported model "
            "that has one, such as results/model"
        )
    return Folder(path / KIND, KIND)


def find_parser(model: Path) -> Path | None:
    """A model's own parser or, for a run in a store, the one that the pipeline last used."""
    if (model / KIND).is_dir():
        return model / KIND
    runs = model.resolve().parent
    current = runs.parent / KIND / "current"
    if runs.name == "runs" and current.is_file():
        return current.parent / current.read_text(encoding="utf-8").strip()
    return None
