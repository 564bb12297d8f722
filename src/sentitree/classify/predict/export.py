"""Making a model stand alone: its own files, its vectors and a parser, in one folder.

People share such folders, so the vectors go in without the list of the data's words.
"""

from pathlib import Path
from typing import Any

import numpy as np

from sentitree.classify.predict.calibration import CALIBRATION, fit_temperature
from sentitree.classify.predict.old_folders import find_dev_labels
from sentitree.classify.predict.old_text import remove_users_text, without_private_entries
from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.store.files import write_json
from sentitree.core.store.folders import EXPORT_VERSION, MANIFEST, Folder, write_folder
from sentitree.inputs.vectors import WordVectors
from sentitree.nets.parser import folder as parser_folder
from sentitree.nets.training.stored import DEV_LABELS, KIND, PARSER, VECTORS, StoredModel


def export_model(
    run: Path,
    output: Path,
    parser: Path | None,
    with_encoder: bool = False,
    calibrate: bool = False,
    run_vectors: Path | None = None,
) -> None:
    """Without `parser`, the folder has one only if `run` does. An encoder is only named, unless
    `with_encoder` asks for a copy. A temperature that `run` has is kept. A run outside a store
    needs `run_vectors`, the folder of its vectors."""
    stored = StoredModel(run, vectors=run_vectors)
    if stored.best_epoch is None:
        raise InputError(f"{run} diverged in its first epoch, so it has no weights to export")
    vectors = stored.vectors()
    if with_encoder and isinstance(vectors, WordVectors | None):
        raise InputError(f"{run} reads no encoder, and works offline without --with-encoder")
    if parser is None and f"{PARSER}/{MANIFEST}" in stored.folder:
        parser = run
    own_parser = parser and parser_folder.open_parser_folder(parser)
    beside = WordVectors.load(own_parser.part(parser_folder.VECTORS)) if own_parser else None
    records = _calibration(stored, calibrate)
    with write_folder(output, KIND, EXPORT_VERSION) as folder:
        stored.folder.copy_into(folder, skipped=_names_under(stored.folder, VECTORS, PARSER))
        if stored.whole_rows is None:
            remove_users_text(stored, folder)
            if isinstance(vectors, WordVectors):
                vectors = without_private_entries(vectors)
            beside = beside and without_private_entries(beside)
        for name, record in records.items():
            write_json(folder / name, record)
        if isinstance(vectors, WordVectors):
            vectors.without_words().sharing_table_with(beside).save(folder / VECTORS)
        elif vectors is not None:
            vectors.save(folder / VECTORS, with_encoder, beside)
        if own_parser and beside:
            _copy_parser(own_parser, beside, folder / PARSER)


def _copy_parser(parser: Folder, vectors: WordVectors, output: Path) -> None:
    name = parser_folder.VECTORS
    with write_folder(output, parser_folder.KIND) as folder:
        parser.copy_into(folder, skipped=_names_under(parser, name))
        vectors.without_words().save(folder / name)


def _names_under(folder: Folder, *parts: str) -> set[str]:
    return {name for name in folder.names if name.partition("/")[0] in parts}


def _calibration(stored: StoredModel, calibrate: bool) -> dict[str, Any]:
    """The file of a temperature or, for a later export, of the labels that it is fitted on."""
    if CALIBRATION in stored.folder:
        return {}
    has_labels = DEV_LABELS in stored.folder
    labels = stored.folder.json(DEV_LABELS) if has_labels else find_dev_labels(stored)
    if not calibrate:
        return {DEV_LABELS: labels} if labels else {}
    if labels:
        roots, gold = stored.predictions()["dev"][labels["node"]], np.array(labels["label"])
        if (answered := np.isfinite(roots).all(axis=1)).any():
            return {CALIBRATION: {"temperature": fit_temperature(roots[answered], gold[answered])}}
    note(f"note: {stored.path} has no labels of dev rows, so it stays uncalibrated")
    return {}
