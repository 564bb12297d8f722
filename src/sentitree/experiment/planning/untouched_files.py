"""Whether today's reader reads some files as that of 0.2.0 did, judged without its trees.

The data records of 0.2.0 have no checksum. Of the files that both readers take, the correction
changed these:
- workbooks, and trees with traces. That may alter any row unseen, so they never pass.
- tables with failed parses, labels in lists, or a column `cats`. That alters the classes or the
  number of rows, so the record shows it.
"""

import io
from collections.abc import Sequence
from contextlib import redirect_stderr
from itertools import chain
from pathlib import Path
from typing import Any

from sentitree.core.errors import InputError
from sentitree.core.limits import MAX_UNPACKED_BYTES
from sentitree.core.settings.data import DataSettings
from sentitree.core.store.caches import cached_bytes
from sentitree.core.store.keys import code_key, key_of
from sentitree.core.store.revisions import revision
from sentitree.experiment.planning.steps import Step
from sentitree.inputs.files import read_lines
from sentitree.inputs.rows.formats import FORMATS, format_of
from sentitree.inputs.rows.reader import RowFile
from sentitree.inputs.rows.source import Source
from sentitree.inputs.trees.splits import SPLITS
from sentitree.inputs.trees.tree import Tree
from sentitree.inputs.trees.treebank import Treebank
from sentitree.inputs.trees.variations import TWO_CLASSES, two_classes
from sentitree.nets.training.run_records import DataRecord

# The revisions before and after that correction. All this is known of no other pair.
_CORRECTION = ("e576bab4a56b4cae", "4e985865bfcb5f55")
_TRACE = "-NONE-"


def is_untouched(earlier: str, today: Step, record: DataRecord, scratch: Path) -> bool:
    """`today` reads the files, and `record` is of the study's trees under `earlier`."""
    if (earlier, revision(today.stage.unit_for(today.arguments))) != _CORRECTION:
        return False
    files = {split: file for split in SPLITS if (file := today.arguments[split])}
    settings = today.arguments["settings"].model_copy(
        update={split: str(file) for split, file in files.items()}
    )

    def judge() -> bytes:
        try:
            with redirect_stderr(io.StringIO()):  # the job that reads them gives the notes
                is_touched = any(_may_change_unseen(file, settings) for file in files.values())
                is_alike = not is_touched and _outline_today(settings) == _outline(record)
        except InputError:  # and the error
            is_alike = False
        return b"alike" if is_alike else b"different"

    kept = (
        scratch / "read-alike" / key_of(today.key, _outline(record), record.key, code_key(__name__))
    )
    return cached_bytes(kept, judge) == b"alike"


def _may_change_unseen(file: Path, settings: DataSettings) -> bool:
    name = format_of(Source(file, settings, (), labelled=True))
    if FORMATS[name].is_text:
        return any(
            _TRACE in line for line in read_lines(file, settings.encoding, MAX_UNPACKED_BYTES)
        )
    if name == "parquet":
        rows = RowFile(file, settings, settings.classes or (), labelled=True)
        return any(_TRACE in row.text for row in rows)
    return True


def _outline(record: DataRecord) -> dict[str, Any]:
    """What a record of 0.2.0 says. None of it depends on how the parser brackets raw text."""
    gold = {name: (own.root, own.nodes, own.by_length) for name, own in record.gold.items()}
    return {"classes": record.classes, "sentences": record.sentences, "gold": gold}


def _outline_today(settings: DataSettings) -> dict[str, Any]:
    from sentitree.classify.train.binarize import load_dataset
    from sentitree.nets.parser.bracketing import balanced_tree

    class AnyBrackets:
        """In place of the parser, which a clone would have to train."""

        def parse_passages(self, passages: Sequence[Sequence[Sequence[str]]]) -> list[Tree]:
            return [balanced_tree(list(chain.from_iterable(own))) for own in passages]

    splits, classes = load_dataset(settings, AnyBrackets)  # type: ignore[arg-type]
    if settings.task == "binary":
        splits, classes = {name: two_classes(own) for name, own in splits.items()}, TWO_CLASSES
    share = round(max(settings.train_fraction) * len(splits["train"]))
    splits["train"] = splits["train"][:share]  # a record holds only their number
    return _outline(DataRecord.of("", {n: Treebank.of(own, classes) for n, own in splits.items()}))
