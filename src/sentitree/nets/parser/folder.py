"""Where a parser is stored, and which one goes with a model."""

from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.core.store.folders import MANIFEST, Folder
from sentitree.core.store.ready import model_folder

KIND = "parser"  # also its folder's name, in an exported model and in the store
VECTORS = "vectors"
WEIGHTS = "weights.safetensors"
RECORD = "parser.json"


def open_parser_folder(path: Path) -> Folder:
    """The folder of a stored parser, or of the parser inside an exported model."""
    path = model_folder(path)
    if not (path / "model.json").is_file():
        return Folder(path, KIND)
    if (own := _own_parser(path)) is None:
        raise InputError(
            f"{path} is a model without a parser; name a parser's folder, or an exported model "
            "that has one, such as results/model"
        )
    return Folder(own, KIND)


def find_parser(model: Path) -> Path | None:
    """A model's own parser or, for a run in a store, the one that the pipeline last used."""
    if own := _own_parser(model):
        return own
    runs = model.resolve().parent
    current = runs.parent / KIND / "current"
    if runs.name == "runs" and current.is_file():
        return current.parent / current.read_text(encoding="utf-8").strip()
    return None


def _own_parser(model: Path) -> Path | None:
    folder = Folder(model, "model")
    if f"{KIND}/{MANIFEST}" in folder:
        return folder.part(KIND)
    return model / KIND if (model / KIND).is_dir() else None  # one that the user has put there
