"""Recognising CoNLL-U, the format of dependency trees, so that it is refused by its name."""

import re
from collections.abc import Sequence

NOT_READ = (
    "this is CoNLL-U, whose dependency trees are not read; give bracketed trees, or the sentences "
    "as text: one a line, or in a table with their labels"
)

# Ten fields. The first is the word's number, and the seventh that of its head.
_WORD = re.compile(r"\d++([-.]\d++)?(\t[^\t]++){5}\t(\d++|_)(\t[^\t]++){3}")
_COMMENT = re.compile(r"# ?(newdoc|newpar|(sent_id|text|global\.columns|generator) ?=)")


def is_conllu_line(line: str) -> bool:
    return bool(_COMMENT.match(line) or _WORD.fullmatch(line))


def is_conllu(lines: Sequence[str]) -> bool:
    """`lines` are a file's first, without the blank ones."""
    words = [line for line in lines if not line.startswith("#")]
    return bool(words) and all(map(_WORD.fullmatch, words))
