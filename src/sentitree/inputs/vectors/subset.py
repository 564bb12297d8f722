"""From a source of vectors to those of one data set's words."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sentitree.core.progress import note
from sentitree.core.store.folders import Folder
from sentitree.inputs.text.private import public_words
from sentitree.inputs.trees.splits import load_splits
from sentitree.inputs.vectors import token_table
from sentitree.inputs.vectors.token_table import ProjectedTable, TokenTable
from sentitree.inputs.vectors.word_list import WordList, spellings
from sentitree.inputs.vectors.word_vectors import Coverage, WordVectors

Block = tuple[list[str], NDArray[np.float32]]  # words, and their vectors
COMMON_WORDS = 100_000  # a file's first entries, kept for words met at prediction time
LOW_BY_TYPE, LOW_BY_TOKEN = 0.5, 0.65  # word2vec has no punctuation, "a", "and", "of" or "to"


def build_vectors(
    source: Path,
    trees: Path,
    words: list[str] | None,
    dimensions: int,
    name: str,
    output: Path,
    scale: float | None = None,
) -> None:
    """Store the vectors of the trees' words, or those of `words` in the same space."""
    splits = load_splits(trees)
    subset_vectors(
        source,
        words or public_words(splits.values()),
        training_words=splits["train"].vocabulary,
        dimensions=dimensions,
        name=name,
        scale=scale or 1,
    ).save(output)


def subset_vectors(
    source: Path,
    words: Mapping[str, int] | Iterable[str],
    *,
    training_words: Iterable[str],
    dimensions: int,
    name: str,
    scale: float = 1,
) -> WordVectors:
    """The vectors of `words`, given as tokens or as their counts, with a note on coverage.

    `source` is a vector file or a stored token table. Only a table is fitted on `training_words`
    and reduced to `dimensions`, and only a file's vectors are multiplied by `scale`.
    """
    counts = Counter(words)
    if not source.is_dir():
        from sentitree.inputs.vectors.formats import read_blocks

        return vectors_from_list(word_list_of(read_blocks(source), counts, scale), counts, name)
    table = TokenTable.read(Folder(source, token_table.KIND))
    origin = ProjectedTable.fit(table, training_words, dimensions)
    return _with_coverage(origin, counts, table.unknown_words(counts), name)


def vectors_from_list(
    origin: WordList, words: Mapping[str, int] | Iterable[str], name: str
) -> WordVectors:
    counts = Counter(words)
    return _with_coverage(origin, counts, [w for w in counts if origin.find(w) is None], name)


def _with_coverage(
    origin: ProjectedTable | WordList, counts: Counter[str], missing: list[str], name: str
) -> WordVectors:
    coverage = Coverage(len(counts), counts.total(), missing, sum(counts[w] for w in missing))
    _report(name, coverage)
    return WordVectors(name, list(counts), origin.lookup(list(counts)), coverage, lambda: origin)


def word_list_of(blocks: Iterable[Block], words: Iterable[str], scale: float) -> WordList:
    """One pass over all entries, keeping the first ones and every spelling of `words`."""
    wanted = {form for word in words for form in spellings(word)}
    rows: dict[str, int] = {}
    kept, total, entries = [], np.zeros(1), 0
    for block_words, vectors in blocks:
        chosen = []
        for place, word in enumerate(block_words):
            if (len(rows) < COMMON_WORDS or word in wanted) and word not in rows:
                rows[word] = len(rows)
                chosen.append(place)
        kept.append(vectors[chosen])
        total = total + vectors.sum(axis=0, dtype=np.float64)
        entries += len(vectors)
    return WordList(
        rows, np.concatenate(kept) * scale, (total / entries * scale).astype(np.float32)
    )


def _report(name: str, coverage: Coverage) -> None:
    found = coverage.types - len(coverage.missing_words)
    note(
        f"{name}: vectors for {found:,} of {coverage.types:,} words: "
        f"{coverage.by_type:.1%} by type, {coverage.by_token:.1%} by token"
    )
    if coverage.by_type < LOW_BY_TYPE or coverage.by_token < LOW_BY_TOKEN:
        examples = ", ".join(f"{word[:40]!r}" for word in coverage.missing_words[:5])
        note(
            f"warning: coverage is low: {name} has no vector for {examples}; "
            "check that its language, spelling and encoding (UTF-8) are those of the data"
        )
