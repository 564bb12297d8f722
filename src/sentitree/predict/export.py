"""Making a model stand alone: its own files, its vectors and a parser, in one folder."""

import shutil
from pathlib import Path

from sentitree.errors import InputError
from sentitree.parser import folder as parser_folder
from sentitree.store.folders import Folder, write_folder
from sentitree.training.stored import KIND, PARSER, VECTORS, StoredModel
from sentitree.vectors import word_vectors


def export_model(run: Path, output: Path, parser: Path | None) -> None:
    """Without `parser`, the folder has one only if `run` does."""
    stored = StoredModel(run)
    if stored.best_epoch is None:
        raise InputError(f"{run} diverged in its first epoch, so it has no weights to export")
    parts: dict[str, tuple[Folder, str]] = {}
    if stored.vectors_path is not None:
        parts[VECTORS] = Folder(stored.vectors_path, word_vectors.KIND), word_vectors.KIND
    if parser is not None:
        parts[PARSER] = parser_folder.open_parser_folder(parser), parser_folder.KIND
    with write_folder(output, KIND) as folder:
        stored.folder.copy_into(folder)
        for name, (source, kind) in parts.items():
            shutil.rmtree(folder / name, ignore_errors=True)
            with write_folder(folder / name, kind) as part:
                source.copy_into(part)
