"""`sentitree neighbors`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from sentitree.cli.options import Encoding, ModelFolder, ParserFolder, Plugins
from sentitree.core.progress import note


def neighbors(
    model: ModelFolder,
    phrase: Annotated[str, typer.Argument(help="Plain text, or a tree in brackets.")],
    trees: Annotated[list[Path], typer.Option(help="A tree file to search. May be repeated.")],
    count: Annotated[int, typer.Option(min=1, help="How many to list for each layer.")] = 5,
    parser: ParserFolder = None,
    encoding: Encoding = "utf-8",
    plugins: Plugins = None,
) -> None:
    """List the phrases whose hidden states lie nearest to a phrase's, layer by layer."""
    from sentitree.cli.printing import print_rows
    from sentitree.experiment.analysis.neighbors import Neighbor, nearest_phrases
    from sentitree.experiment.analysis.queries import read_query
    from sentitree.inputs.trees.brackets import read_trees
    from sentitree.inputs.trees.treebank import Treebank
    from sentitree.nets.parser.texts import TextReader
    from sentitree.nets.training.stored import StoredModel

    net = StoredModel(model, plugins or ()).load()
    unlabelled = (
        replace(tree, labels=[None] * len(tree.left))
        for path in trees
        for tree in read_trees(path, None, encoding)
    )
    banks = [Treebank.of(unlabelled, net.classes)]
    query = read_query(phrase, "the phrase", net.classes, TextReader(model, parser), banks)
    found = nearest_phrases(net, [query], banks, count)
    print_rows(Neighbor._fields, found)
    if not found:
        note("the trees hold no other phrase that this model has a state for")
    elif found[0].layer > 1:
        note("layer 1 is left out: it has states only for phrases of two words or more")
