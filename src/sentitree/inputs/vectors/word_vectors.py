"""The vectors of a data set's words, and what gives any other word one."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from sentitree.core.store.files import write_json
from sentitree.core.store.folders import Folder, write_folder
from sentitree.inputs.vectors import linked_table
from sentitree.inputs.vectors.token_table import ProjectedTable, TokenTable
from sentitree.inputs.vectors.word_list import WordList

KIND = "set of vectors"
_MOST_NEW_WORDS_KEPT = 30_000


@dataclass(frozen=True)
class Coverage:
    """How much of the data the source knows."""

    types: int
    tokens: int
    missing_words: Sequence[str]
    missing_tokens: int

    @property
    def by_type(self) -> float:
        return 1 - len(self.missing_words) / max(self.types, 1)

    @property
    def by_token(self) -> float:
        return 1 - self.missing_tokens / max(self.tokens, 1)


@dataclass(frozen=True, eq=False, repr=False)
class WordVectors:
    name: str  # the source, as the user named it
    words: Sequence[str]  # the subset
    matrix: NDArray[np.float32]  # (words, dimension)
    coverage: Coverage
    open_source: Callable[[], ProjectedTable | WordList]  # large, so opened only for a new word

    @property
    def dimension(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def lookup(self, words: Sequence[str]) -> NDArray[np.float32]:
        """(words, dimension), for any words in the treebank's spelling."""
        rows = np.array([self._rows.get(word, -1) for word in words], np.intp)
        if (rows >= 0).all():
            return self.matrix.take(rows, axis=0)
        vectors = np.empty((len(rows), self.dimension), np.float32)
        vectors[rows >= 0] = self.matrix[rows[rows >= 0]]
        if new := np.flatnonzero(rows < 0).tolist():
            vectors[new] = self._from_source([words[place] for place in new])
        return vectors

    @cached_property
    def _new_words(self) -> dict[str, NDArray[np.float32]]:
        return {}

    def _from_source(self, words: Sequence[str]) -> list[NDArray[np.float32]]:
        """A token table is slow to read, so its answers are kept for the next batch."""
        kept = self._new_words
        if len(kept) > _MOST_NEW_WORDS_KEPT:
            kept.clear()
        unseen = [word for word in words if word not in kept]
        kept.update(zip(unseen, self.open_source().lookup(unseen), strict=True))
        return [kept[word] for word in words]

    def without_words(self) -> "WordVectors":
        """Gives the same vectors, all from the source, and lists none of the data's words."""
        coverage = replace(self.coverage, missing_words=[])
        return replace(self, words=[], matrix=self.matrix[:0], coverage=coverage)

    def sharing_table_with(self, other: "WordVectors | None") -> "WordVectors":
        """To be saved in one model folder with `other`: an equal token table is stored once."""
        own, theirs = self.open_source(), other and other.open_source()
        if not (isinstance(own, ProjectedTable) and isinstance(theirs, ProjectedTable)):
            return self
        rows, others = own.table.stored_rows, theirs.table.stored_rows
        is_equal = rows.dtype == others.dtype and rows.tobytes() == others.tobytes()
        table = replace(own.table, is_shared=is_equal and rows.shape == others.shape)
        return replace(self, open_source=lambda: replace(own, table=table))

    def with_words_of(self, other: "WordVectors") -> "WordVectors":
        """These vectors, with the words of another subset of the same source added."""
        added = [word for word in other.words if word not in self._rows]
        matrix = np.concatenate([self.matrix, other.lookup(added)])
        return replace(self, words=[*self.words, *added], matrix=matrix)

    def save(self, path: Path) -> None:
        """The words are sorted, as their order in the data would spell out its rows."""
        words = sorted(self.words)
        coverage = replace(self.coverage, missing_words=sorted(self.coverage.missing_words))
        with write_folder(path, KIND) as folder:
            record = {"name": self.name, "coverage": asdict(coverage), "words": words}
            write_json(folder / "subset.json", record)
            save_file({"matrix": self.lookup(words)}, folder / "subset.safetensors")
            self.open_source().write(folder)

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        folder = Folder(path.absolute(), KIND)
        record = folder.json("subset.json")
        return cls(
            record["name"],
            record["words"],
            load_file(folder.file("subset.safetensors"))["matrix"],
            Coverage(**record["coverage"]),
            cache(lambda: _read_source(folder)),
        )


def _read_source(folder: Folder) -> ProjectedTable | WordList:
    if WordList.is_in(folder):
        return WordList.read(folder)
    if linked_table.RECORD in folder:
        return ProjectedTable.read(folder, linked_table.LinkedTable.read(folder).open())
    return ProjectedTable.read(folder, TokenTable.read(folder))
