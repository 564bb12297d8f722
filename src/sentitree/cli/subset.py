"""`sentitree subset`: the vectors of the words in some trees."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from sentitree.core.errors import InputError


def subset(
    vectors: Annotated[str, typer.Argument(help="A vector file, or hf:NAME for a token table.")],
    trees: Annotated[
        list[Path],
        typer.Option(help="A file of trees; repeat for more. A table is fitted on the first."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The word2vec text to write.")],
    dimensions: Annotated[
        int | None, typer.Option(min=1, help="Components kept of a token table.  [default: 300]")
    ] = None,
    encoding: Annotated[str, typer.Option(help="The encoding of the tree files.")] = "utf-8",
) -> None:
    """Write the vectors of the trees' words as word2vec text, keyed by the trees' own tokens."""
    from sentitree.core.settings.vector_source import VectorSource
    from sentitree.core.store.outputs import open_output, refuse_to_overwrite
    from sentitree.inputs.trees.brackets import read_trees
    from sentitree.inputs.vectors.sources import locate_vectors
    from sentitree.inputs.vectors.subset import subset_vectors

    source = VectorSource.parse(vectors)
    if dimensions is not None and source.kind != "table":
        raise InputError("--dimensions is for hf:NAME alone; a file's vectors keep their length")
    refuse_to_overwrite([Path(vectors), *trees], [output])
    counts = [
        Counter(word for tree in read_trees(path, None, encoding) for word in tree.words)
        for path in trees
    ]
    (located, name), words = locate_vectors(source), sum(counts, Counter())
    chosen = subset_vectors(
        located, words, training_words=counts[0], dimensions=dimensions or 300, name=name
    )
    missing = set(chosen.coverage.missing_words)
    found = [word for word in chosen.words if word not in missing]
    with open_output(output) as text:
        text.write(f"{len(found)} {chosen.dimension}\n")
        for word, vector in zip(found, chosen.lookup(found), strict=True):
            text.write(f"{word} {' '.join(map(str, vector))}\n")
