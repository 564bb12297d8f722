"""From what a user writes, a sentence or a bracketed tree, to a tree without labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from sentitree.core.errors import InputError
from sentitree.inputs.rows.rows import Row, with_written_trees
from sentitree.inputs.text.tokenizer import normalise, tokenize
from sentitree.inputs.trees.tree import SENTIMENT_CLASSES, Tree
from sentitree.nets.parser.folder import find_parser, open_parser_folder
from sentitree.nets.parser.parsing import Parser


class TextReader:
    """Reads text for the model at `model`. The parser is loaded when raw text first needs it."""

    def __init__(self, model: Path, parser: Path | None = None) -> None:
        self._model = model.absolute()
        self._name = str(model)
        self._parser_path = None if parser is None else open_parser_folder(parser).path.absolute()

    @cached_property
    def parser(self) -> Parser:
        path = self._parser_path or find_parser(self._model)
        if path is None:
            raise InputError(
                f"{self._name} has no parser, which raw text needs; name one with --parser (an "
                "exported model such as results/model will do), or give trees in brackets"
            )
        return Parser.load(path)

    def trees(self, texts: Sequence[str]) -> list[Tree]:
        """One tree for each text. A text without words is refused."""
        rows = [Row(repr(text[:40]), text) for text in texts]
        rows = list(with_written_trees(rows, SENTIMENT_CLASSES, texts))
        trees = []
        for row, tree in zip(rows, parse_rows(rows, lambda: self.parser), strict=True):
            if tree is None:
                raise InputError(f"the text {row.place} has no words")
            trees.append(tree)
        return trees


def parse_rows(rows: Sequence[Row], parser: Callable[[], Parser]) -> list[Tree | None]:
    """A tree for each row, or None where it has no words. `parser` is called only for raw text."""
    trees: list[Tree | None] = [None] * len(rows)
    passages: dict[int, list[list[str]]] = {}
    for index, row in enumerate(rows):
        if tree := row.tree:
            trees[index] = replace(tree, labels=[None] * len(tree.labels))
            continue
        if sentences := sentences_of(row):
            passages[index] = sentences
    if passages:
        parsed = parser().parse_passages(list(passages.values()))
        for index, tree in zip(passages, parsed, strict=True):
            trees[index] = tree
    return trees


def has_words(row: Row) -> bool:
    return bool(row.tree or normalise(row.text))


def sentences_of(row: Row) -> list[list[str]]:
    try:
        return tokenize(row.text)
    except InputError as error:
        raise InputError(f"{row.place}: {error}") from None
