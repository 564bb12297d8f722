"""The forms in which `predict` writes its rows. Each writes as it goes."""

import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from rich.console import Console
from rich.segment import Segments
from rich.text import Text

from sentitree.classify.draw.page import PredictionsPage, Reasons
from sentitree.classify.draw.terminal import printable, tree_lines
from sentitree.classify.predict.positivity import has_positivity, positivity_of
from sentitree.classify.predict.prediction import TOP_COUNT, prediction_of
from sentitree.classify.predict.scored_tree import ScoredTree
from sentitree.classify.predict.table_files import Cells, TableFormat
from sentitree.core.store.outputs import open_output
from sentitree.inputs.rows.rows import Row
from sentitree.nets.parser.texts import has_words

# Takes a row, its answer, and the phrases that decided, if those were asked for.
Writer = Callable[[Row, ScoredTree | None, Sequence[str]], None]


def json_writer(classes: Sequence[str], with_phrases: bool) -> Writer:
    def write(row: Row, scored: ScoredTree | None, phrases: Sequence[str]) -> None:
        found = prediction_of(row.text, scored)
        record = asdict(found)
        if has_positivity(classes):
            record["positivity"] = found.positivity
        if with_phrases:
            record |= {"phrases": phrases, "sentences": found.sentences()}
            record |= {"evidence": found.evidence(), "bias": found.bias()}
            record |= {"against": found.against()}
        print(json.dumps(record))

    return write


def line_writer(with_phrases: bool) -> Writer:
    """The label, its probability, the text and the tree, between tabs."""

    def write(row: Row, scored: ScoredTree | None, phrases: Sequence[str]) -> None:
        found = prediction_of(row.text, scored)
        share = "" if found.label is None else f"{found.probabilities[found.label]:.3f}"
        cells = [found.label or "", share, row.text, found.tree or ""]
        if with_phrases:
            cells += _reasons(scored, phrases)
        print("\t".join(map(printable, cells)))

    return write


def drawing_writer() -> Writer:
    console = Console()
    if console.color_system == "standard":  # among 16 colours, light blue would become grey
        console = Console(color_system="256")

    def write(row: Row, scored: ScoredTree | None, phrases: Sequence[str]) -> None:
        if scored is None:
            reason = "(another script)" if has_words(row) else "(no words)"
            console.print(reason, style="dim", highlight=False)
        else:
            for line in tree_lines(scored.tree, scored.probabilities, scored.classes):
                line.truncate(console.width, overflow="ellipsis")
                console.print(Segments(line.render(console, end="\n")))
            if (positivity := positivity_of(scored)) is not None:
                console.print(Text.assemble(("positivity: ", "dim"), f"{positivity:.0%}"))
            reasons = scored.sentences(TOP_COUNT) if len(scored.sentence_roots) > 1 else []
            for reason in (*reasons, *phrases):
                console.print(Text.assemble(("decided by: ", "dim"), printable(reason)))
        console.line()

    return write


@contextmanager
def table_writer(
    path: Path,
    open_table: TableFormat,
    header: Sequence[str],
    classes: Sequence[str],
    with_phrases: bool,
) -> Iterator[Writer]:
    """The user's columns, and then ours, under names that differ from theirs."""
    classes = list(map(printable, classes))
    added = [("prediction", str), *((f"p_{name}", float) for name in classes)]
    added += [("positivity", float)] if has_positivity(classes) else []
    added += [("phrases", str), ("deciding_sentence", str)] if with_phrases else []
    taken = {name.strip().casefold() for name in header}
    while any(name.casefold() in taken for name, _ in added):
        added = [(f"new_{name}", kind) for name, kind in added]
    with open_table(path, [*((name, str) for name in header), *added]) as write_row:

        def write(row: Row, scored: ScoredTree | None, phrases: Sequence[str]) -> None:
            ours: Cells = [None] * len(added)
            if scored is not None:
                reasons = _reasons(scored, phrases) if with_phrases else []
                shares = scored.probabilities[-1].tolist()
                if has_positivity(classes):
                    shares.append(positivity_of(scored))
                ours = [classes[scored.label], *shares, *reasons]
            write_row([*row.cells, *ours])

        yield write


def _reasons(scored: ScoredTree | None, phrases: Sequence[str]) -> list[str]:
    """Two cells: the phrases, and the sentence that decided."""
    if scored is None:
        return ["", ""]
    return [" | ".join(phrases), "".join(scored.sentences(1))]


@contextmanager
def html_writer(path: Path, title: str, classes: Sequence[str]) -> Iterator[Writer]:
    """Rows go by the user's ids, or else by their numbers."""
    numbers = itertools.count(1)
    with open_output(path) as stream:
        page = PredictionsPage(stream, title, classes)

        def write(row: Row, scored: ScoredTree | None, phrases: Sequence[str]) -> None:
            name = str(next(numbers)) if row.id is None else row.id
            if scored is None:
                page.add_unlabelled(name, row.text)
            else:
                weights = [(scored.phrasing.characters(span), w) for span, w in scored.evidence]
                reasons = Reasons(weights, scored.bias, scored.against, phrases)
                answer = scored.tree, scored.probabilities, reasons, scored.sentence_roots
                page.add(name, scored.text, *answer)

        yield write
        page.finish()
