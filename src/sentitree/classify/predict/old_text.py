"""Taking the user's text out of a model of release 0.1.0.

Its rows are gone, so a piece of a phone number cannot be told from any other number. Whatever
could be such a piece is removed.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from safetensors.numpy import load_file, save_file

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.settings.fitting import BLEND
from sentitree.core.store.files import write_json
from sentitree.core.store.keys import key_of
from sentitree.inputs.text.private import ADDRESS, is_private
from sentitree.inputs.vectors.subset import COMMON_WORDS
from sentitree.inputs.vectors.word_list import WordList
from sentitree.inputs.vectors.word_vectors import WordVectors
from sentitree.nets.models.base import Arrays
from sentitree.nets.models.grams import grams_of, words_of
from sentitree.nets.training.stored import StoredModel
from sentitree.nets.training.word_order import sort_vocabulary

TREEBANK_VOCABULARY = "269c26e53fd52440"  # the key of its sorted training words, all public
_QUOTED_ROWS = re.compile(r'<section [^>]*aria-label="Most surely wrong">.*?</section>', re.DOTALL)
_PIECE = re.compile(r"@|\d.*\d|\w\.\w\w")  # of a number, or of an address such as ann.lee
_REMOVED = "removed word"  # no word has a space, and no gram starts so


def remove_users_text(model: StoredModel, copy: Path) -> None:
    """From a copy of its files: the card's rows, and the vocabulary's order and private words."""
    if (card := copy / "card.html").exists():
        card.write_text(_QUOTED_ROWS.sub("", card.read_text("utf-8")), "utf-8")
    record = model.folder.json("model.json")
    if not (entries := record["vocabulary"]):
        return
    is_public = key_of(sorted(entries)) == TREEBANK_VOCABULARY
    if "plugin" in record:
        if is_public:
            return
        raise InputError(
            f"{model.path} is a plug-in's model from sentitree 0.1.0. It lists the words of its "
            "training data in their order, with any addresses and numbers, and only the plug-in "
            "knows which weights belong to them. Train it again, and share the new model"
        )
    weights = load_file(copy / "weights.safetensors")
    is_blend = model.values["model"] == BLEND
    if not is_public:
        kept = _public_grams(entries) if is_blend else _public_words(entries, weights)
        if removed := len(set(entries) - kept - {_REMOVED}):
            note(
                f"note: {removed:,} of the {len(entries):,} entries in the vocabulary of "
                f"{model.path} could be parts of addresses or numbers, and are left out. Answers "
                "can move; a model that is trained again loses less"
            )
        entries = [entry if entry in kept else _REMOVED for entry in entries]
    entries, weights = sort_vocabulary(entries, weights)
    save_file(weights, copy / "weights.safetensors")
    write_json(copy / "model.json", record | {"vocabulary": entries})


def without_private_entries(vectors: WordVectors) -> WordVectors:
    """Past a vector file's first entries, a stored one is there because the data had its word."""
    source = vectors.open_source()
    if not isinstance(source, WordList):
        return vectors
    kept = {w: row for w, row in source.rows.items() if row < COMMON_WORDS or not is_private(w)}
    rows = {word: row for row, word in enumerate(kept)}
    public = WordList(rows, source.matrix[list(kept.values())], source.mean)
    return replace(vectors, open_source=lambda: public)


def _public_words(words: Sequence[str], weights: Arrays) -> set[str]:
    """The words are in the order of their first use. Bigram NB also knows its pairs."""
    pairs = list(pairwise(words))
    if "features" in weights:
        codes = (divmod(code, len(words)) for code in weights["features"].tolist())
        pairs += [(words[first - 1], words[second]) for first, second in codes if first]
    return _without_pieces(words, pairs)


def _public_grams(grams: Sequence[str]) -> set[str]:
    """Runs of letters spell out the words that they come from, so each needs a public one."""
    spelled = {gram: words_of(gram) for gram in grams}
    pairs = [words for words in spelled.values() if len(words) == 2]
    public = _without_pieces((word for words in spelled.values() for word in words), pairs)
    whole = {gram for gram, words in spelled.items() if words and public.issuperset(words)}
    return whole | {gram for word in public for gram in grams_of(word)}


def _without_pieces(words: Iterable[str], pairs: Iterable[Sequence[str]]) -> set[str]:
    """A tokenizer may have cut an address at its @."""
    halves = {word for pair in pairs if "@" in pair for word in pair}
    return {word for word in words if not (ADDRESS.search(word) or _PIECE.search(word))} - halves
