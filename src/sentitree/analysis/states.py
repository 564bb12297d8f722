"""Both analyses of one run, as a stored folder that the report reads."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from sentitree.analysis.neighbors import Neighbor, bracketing_in, nearest_phrases
from sentitree.analysis.perturbation import Response, perturb
from sentitree.analysis.words import neighbor_queries, perturbation_inputs
from sentitree.data.splits import load_splits
from sentitree.data.trees import Tree
from sentitree.settings.analyses import Analyses
from sentitree.store.folders import write_folder
from sentitree.training.stored import StoredModel

KIND = "set of analyses"
PERTURBATION = "drnn_perturbation.csv"
NEIGHBORS = "drnn_neighbors.csv"


def write_analyses(
    run: Path, trees: Path, extra_vectors: Path, settings: Analyses, output: Path
) -> None:
    from sentitree.vectors import WordVectors

    stored = StoredModel(run)
    vectors = stored.vectors()
    if isinstance(vectors, WordVectors):  # an encoder reads any word
        vectors = vectors.with_words_of(WordVectors.load(extra_vectors))
    model = stored.load(vectors)
    banks = list(load_splits(trees).values())

    queries: dict[str, Tree] = {}
    guessed = set()
    for query in neighbor_queries(settings):
        if isinstance(query, Tree):
            queries.setdefault(" ".join(query.words), query)
            continue
        tree = bracketing_in(banks, query)
        if tree is None and len(query) > 2:
            guessed.add(" ".join(query))
        queries.setdefault(" ".join(query), tree or Tree.from_splits(query, range(1, len(query))))
    guess = "the query is not in the data, so its tree branches to the right"
    neighbors = [
        (*neighbor, guess if neighbor.query in guessed else "")
        for neighbor in nearest_phrases(model, list(queries.values()), banks, settings.neighbors)
    ]
    responses = perturb(model, *perturbation_inputs(settings))

    with write_folder(output, KIND) as folder:
        _write(folder / PERTURBATION, Response._fields, responses)
        _write(folder / NEIGHBORS, (*Neighbor._fields, "note"), neighbors)


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows([header, *rows])
