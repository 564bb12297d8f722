"""`sentitree perturb`."""

from typing import Annotated

import typer

from sentitree.cli.options import ModelFolder, ParserFolder, Plugins
from sentitree.core.progress import note


def perturb(
    model: ModelFolder,
    sentence: Annotated[str, typer.Argument(help="Plain text, or a tree in brackets.")],
    word: Annotated[
        str | None,
        typer.Option(help="The word to replace. Default: the one with the most marked prediction."),
    ] = None,
    replacements: Annotated[
        list[str] | None,
        typer.Option("--with", help="A new word. May be repeated. Default: the paper's five."),
    ] = None,
    parser: ParserFolder = None,
    plugins: Plugins = None,
) -> None:
    """Replace one word, and show how far each layer's states move between it and the root."""
    from sentitree.cli.printing import print_rows
    from sentitree.core.settings.analyses import Analyses
    from sentitree.experiment.analysis import perturbation
    from sentitree.experiment.analysis.queries import read_query, read_word
    from sentitree.experiment.analysis.words import position_of
    from sentitree.nets.parser.texts import TextReader
    from sentitree.nets.training.stored import StoredModel

    net = StoredModel(model, plugins or ()).load()
    words = [read_word(each, "--with") for each in replacements or Analyses().replacements]
    tree = read_query(sentence, "the sentence", net.classes, TextReader(model, parser))
    if word is None:
        position = position_of(perturbation.most_marked_word(net, tree), tree, "the sentence")
        note(f"replacing {tree.words[position]!r}; name another word with --word")
    else:
        spelled = word if word in tree.words else read_word(word, "--word")
        position = position_of(spelled, tree, "--word")
        if tree.words.count(tree.words[position]) > 1:
            note(f"{tree.words[position]!r} occurs more than once; replacing the first")
    print_rows(perturbation.Response._fields, perturbation.perturb(net, tree, position, words))
