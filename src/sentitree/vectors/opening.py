"""Opening a stored set of vectors of either kind."""

from pathlib import Path

from sentitree.store.folders import Folder
from sentitree.vectors.context.vectors import RECORD, ContextVectors
from sentitree.vectors.word_vectors import KIND, WordVectors


def open_vectors(path: Path) -> WordVectors | ContextVectors:
    return ContextVectors(path) if RECORD in Folder(path, KIND) else WordVectors.load(path)
