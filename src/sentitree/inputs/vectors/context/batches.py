"""Encoding a whole split batch by batch, with each finished batch kept in a scratch folder.

A batch is named after the encoder's files and its own tokens, so any later command that needs the
same states finds them, whatever was interrupted or changed in between.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sentitree.core.progress import Countdown, note
from sentitree.core.store.files import atomic_file
from sentitree.core.store.keys import key_of
from sentitree.inputs.vectors.context.encoder import Encoder, Halves, batches_by_length
from sentitree.inputs.vectors.context.subwords import Subwords

Words = Sequence[str]


@dataclass(frozen=True, eq=False)
class SentenceBatch:
    sentences: list[Words]
    subwords: list[Subwords]
    files: list[Path]  # one for each layer

    @property
    def words(self) -> int:
        return sum(map(len, self.sentences))

    def states(self) -> Halves:
        """(layers, words, width)."""
        return np.stack([np.load(file) for file in self.files])

    def is_done(self) -> bool:
        try:
            return all(len(np.load(file, "r")) == self.words for file in self.files)
        except (OSError, ValueError, EOFError):  # not there, or cut short
            return False


def by_length(
    encoder: Encoder, sentences: Sequence[Words]
) -> Iterator[tuple[list[Words], list[Subwords]]]:
    """The sentences in batches of about one length."""
    subwords = [encoder.subwords(words) for words in sentences]
    for batch in batches_by_length([len(sentence.ids) for sentence in subwords]):
        yield [sentences[index] for index in batch], [subwords[index] for index in batch]


def encode_split(
    encoder: Encoder,
    identity: str,
    sentences: Sequence[Words],
    layers: Sequence[int],
    scratch: Path,
    label: str,
) -> list[SentenceBatch]:
    """Every batch of `sentences`, encoded now unless `scratch` has it."""
    batches = []
    for own, subwords in by_length(encoder, sentences):
        content = [(each.ids.tolist(), each.words.tolist()) for each in subwords]
        key = key_of(identity, encoder.precision, encoder.device, encoder.window, content)
        batches.append(SentenceBatch(own, subwords, [scratch / f"{key}.{n}.npy" for n in layers]))

    left = [batch for batch in batches if not batch.is_done()]
    total = sum(batch.words for batch in batches)
    done = total - sum(batch.words for batch in left)
    kept = f", of which {done:,} are done already" if done else ""
    note(f"{label}: encoding {total:,} words in {encoder.precision} on {encoder.device}{kept}")
    countdown = Countdown(label, total - done)
    for batch in left:
        layer_states = encoder.word_states(batch.subwords, layers)
        for file, states in zip(batch.files, layer_states, strict=True):
            with atomic_file(file) as partial, partial.open("wb") as stream:
                np.save(stream, states)
        countdown.advance(batch.words)
    return batches
