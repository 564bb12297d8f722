"""Both analyses of one run, as a stored folder that the report reads."""

from pathlib import Path

from sentitree.core.settings.analyses import Analyses
from sentitree.core.store.folders import write_folder
from sentitree.experiment.analysis.agreement import agreement_of_neighbors
from sentitree.experiment.analysis.analysis_records import KIND, AnalysesRecord
from sentitree.experiment.analysis.neighbors import bracketing_in, nearest_phrases
from sentitree.experiment.analysis.perturbation import inputs_from_data, perturb
from sentitree.experiment.analysis.words import neighbor_queries, perturbation_inputs
from sentitree.inputs.trees.splits import load_splits
from sentitree.inputs.trees.tree import Tree
from sentitree.nets.training.stored import StoredModel


def write_analyses(
    run: Path, trees: Path, extra_vectors: Path | None, settings: Analyses, output: Path
) -> None:
    """Compute Figure 3 and Table 2 of Irsoy and Cardie for one run.

    Where `settings` has an empty tree, the sentence and its words come from the data.
    """
    from sentitree.inputs.vectors import WordVectors

    stored = StoredModel(run)
    vectors = stored.vectors()
    if extra_vectors and isinstance(vectors, WordVectors):  # an encoder reads any word
        vectors = vectors.with_words_of(WordVectors.load(extra_vectors))
    model = stored.load(vectors)
    splits = load_splits(trees)
    banks = list(splits.values())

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
        neighbor._asdict() | {"note": [guess] if neighbor.query in guessed else []}
        for neighbor in nearest_phrases(model, list(queries.values()), banks, settings.neighbors)
    ]
    inputs = (
        perturbation_inputs(settings)
        if settings.tree
        else inputs_from_data(model, splits["train"], splits["dev"])
    )
    responses = [each._asdict() for each in perturb(model, *inputs)] if inputs else []
    counts = settings.drawn_queries, settings.neighbors
    agreement = agreement_of_neighbors(model, splits["train"], splits["dev"], *counts)
    with write_folder(output, KIND) as folder:
        AnalysesRecord(
            key=output.name,
            perturbation=responses,
            neighbors=neighbors,
            agreement=[each._asdict() for each in agreement],
        ).write(folder)
