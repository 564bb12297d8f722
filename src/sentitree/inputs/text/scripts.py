"""The scripts that words are written in, such as Latin or Cyrillic."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache

import regex

from sentitree.inputs.text.private import ADDRESS
from sentitree.inputs.trees.tree import unescape

LATIN = "Latin"
_NAMED = """
    Latin Greek Cyrillic Armenian Georgian Hebrew Arabic Syriac Thaana Ethiopic Devanagari Bengali
    Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala Thai Lao Tibetan Myanmar Khmer
    Mongolian Hangul
"""
_HAN = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}"  # Japanese mixes them in every sentence
_SYLLABIC = {"Han", "Hangul"}  # a character counts as two letters
_LEAST_SHARE = 0.01  # of the texts; a few stray ones teach a model nothing


def is_mostly_outside(words: Iterable[str], scripts: Collection[str]) -> bool:
    """Whether more than half of the letters are in none of `scripts`."""
    letters = _letters(words)
    return 2 * sum(letters[script] for script in scripts) < letters.total()


def common_scripts(texts: Iterable[Sequence[str]]) -> list[str]:
    """Those in which some of these texts are mostly written, sorted."""
    counts = Counter(script for words in texts for script, _ in _letters(words).most_common(1))
    return sorted(name for name, count in counts.items() if count >= _LEAST_SHARE * counts.total())


def _letters(words: Iterable[str]) -> Counter[str]:
    letters: Counter[str] = Counter()
    for word in words:
        for script, count in _runs_of(word):
            letters[script] += count
    return letters


@lru_cache(maxsize=50_000)
def _runs_of(word: str) -> list[tuple[str, int]]:
    """Addresses and @names are in Latin letters in any language, so they have none."""
    if ADDRESS.search(word):
        return []
    runs = ((str(run.lastgroup), len(run[0])) for run in _run().finditer(unescape(word)))
    return [(script, 2 * size if script in _SYLLABIC else size) for script, size in runs]


@cache
def _run() -> regex.Pattern[str]:
    """Letters of one script, in a group of its name. Some scripts write their vowels as marks."""
    scripts = {name: rf"\p{{{name}}}" for name in _NAMED.split()} | {"Han": _HAN}
    scripts["Other"] = rf"^{''.join(scripts.values())}\p{{Common}}\p{{Inherited}}"
    groups = (rf"(?P<{name}>[[{own}]&&[\p{{L}}\p{{M}}]]+)" for name, own in scripts.items())
    return regex.compile("|".join(groups), regex.VERSION1)
