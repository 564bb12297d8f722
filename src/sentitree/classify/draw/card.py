"""A model's card: its scores on held-out rows, as text and as a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray
from rich.cells import cell_len

from sentitree.classify.draw.html import asset, isolated
from sentitree.classify.draw.terminal import printable
from sentitree.nets.training.class_scores import Bin, Integers, class_scores, reliability

MODEL = "this model"
_MISTAKES = 10
_MOST_CLASSES_IN_A_MATRIX = 20
_TEXT_IN_A_TERMINAL = 60  # characters
_ROWS_TO_JUDGE_CALIBRATION = 500


class CardTable(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1  # how many columns, from the left, hold words and not numbers
    stacks: bool = False  # on a phone, the first of its four columns gets a line of its own
    caption: str = ""


@dataclass(frozen=True)
class Card:
    title: str
    classes: Sequence[str]
    scores: Mapping[str, Any]  # from `class_scores`
    bins: Sequence[Bin]
    mistakes: Sequence[tuple[str, str, str, float]]  # text, true, predicted, its probability
    verdict: str = ""
    baselines: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    candidates: CardTable | None = None
    notes: Sequence[str] = ()
    phrases: CardTable | None = None  # of each class, quoted from rows

    @classmethod
    def of(
        cls,
        title: str,
        texts: Sequence[str],
        gold: Integers,
        probabilities: NDArray[Any],
        classes: Sequence[str],
    ) -> "Card":
        answers, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
        surest = np.argsort(-confidence, kind="stable")
        mistakes = [
            (texts[row], classes[gold[row]], classes[answers[row]], float(confidence[row]))
            for row in surest[(answers != gold)[surest]][:_MISTAKES].tolist()
        ]
        scores = class_scores(gold, probabilities, classes)
        return cls(title, classes, scores, reliability(gold, probabilities), mistakes)

    def without_rows(self) -> "Card":
        """The scores alone, which may be shared."""
        return replace(self, mistakes=(), phrases=None)

    def text(self) -> str:
        tables = [
            *self._score_tables(),
            *self._quoting_tables(_TEXT_IN_A_TERMINAL),
            *self._detail_tables(),
        ]
        parts = [printable(self.verdict), *map(_table_text, tables)]
        return "\n\n".join(filter(None, [*parts, "\n".join(map(printable, self._notes()))]))

    def page(self) -> str:
        return Markup(asset("card.html")).format(
            title=printable(self.title),
            style=Markup(asset("card.css")),
            verdict=printable(self.verdict),
            scores=Markup().join(map(_table_html, self._score_tables() + self._quoting_tables())),
            plot=_reliability_plot(self.bins),
            details=Markup().join(map(_table_html, self._detail_tables())),
            notes=Markup().join(Markup("<li>{}</li>").format(printable(n)) for n in self._notes()),
        )

    def _notes(self) -> list[str]:
        notes = [*self.notes, "Figures are in percent. Brackets hold 95% bootstrap intervals."]
        if self.scores["rows"] < _ROWS_TO_JUDGE_CALIBRATION:
            notes.append("On so few rows, chance alone adds points of calibration error.")
        return notes

    def _score_tables(self) -> list[CardTable]:
        overall = [
            [
                name,
                with_interval(scores, "accuracy"),
                with_interval(scores, "macro_f1"),
                _figure(scores["calibration_error"]),
            ]
            for name, scores in {MODEL: self.scores, **self.baselines}.items()
        ]
        f1s = {name: own["f1"] for name, own in self.scores["per_class"].items() if own["rows"]}
        lowest = min(f1s.values()) if len(set(f1s.values())) > 1 else None
        weakest = {name for name, f1 in f1s.items() if f1 == lowest}
        by_class = [
            [
                f"{name} (weakest)" if name in weakest else name,
                *(_figure(own[key]) for key in ("precision", "recall", "f1")),
                f"{own['rows']:,}",
            ]
            for name, own in self.scores["per_class"].items()
        ]
        title = f"Scores on {self.scores['rows']:,} rows"
        header = ["model", "accuracy", "macro-F1", "calibration error"]
        tables = [
            CardTable(title, header, overall, stacks=True),
            CardTable("Each class", ["class", "precision", "recall", "F1", "rows"], by_class),
        ]
        if len(self.classes) <= _MOST_CLASSES_IN_A_MATRIX:
            pairs = zip(self.classes, self.scores["confusion"], strict=True)
            rows = [[name, *(f"{count:,}" for count in counts)] for name, counts in pairs]
            tables.append(CardTable("Confusion", ["true \\ predicted", *self.classes], rows))
        return tables

    def _quoting_tables(self, longest: int | None = None) -> list[CardTable]:
        mistakes = [
            [_shortened(text, longest), true, answer, _figure(100 * share)]
            for text, true, answer, share in self.mistakes
        ]
        header = ["text", "true", "predicted", "confidence"]
        wrong = CardTable("The most confident mistakes", header, mistakes, words=3, stacks=True)
        return [table for table in (self.phrases, wrong) if table and table.rows]

    def _detail_tables(self) -> list[CardTable]:
        bins = [[_figure(b.confidence), _figure(b.accuracy), f"{b.rows:,}"] for b in self.bins]
        by_confidence = CardTable(
            "By confidence", ["confidence", "accuracy", "rows"], bins, words=0
        )
        return [table for table in (by_confidence, self.candidates) if table]


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def with_interval(scores: Mapping[str, Any], measure: str) -> str:
    low, high = scores[f"{measure}_interval"]
    return f"{scores[measure]:.1f} [{low:.1f}, {high:.1f}]"


def _shortened(text: str, longest: int | None) -> str:
    return text if longest is None or len(text) <= longest else text[:longest] + "…"


def _table_text(table: CardTable) -> str:
    rows = [list(map(printable, row)) for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def padded(column: int, cell: str) -> str:
        room = " " * (widths[column] - cell_len(cell))
        return cell + room if column < table.words else room + cell

    lines = ("  " + "  ".join(padded(*each) for each in enumerate(row)) for row in rows)
    return "\n".join(filter(None, [table.title, table.caption, *map(str.rstrip, lines)]))


def _table_html(table: CardTable) -> Markup:
    def line(cells: Sequence[str], tag: str) -> Markup:
        cell = Markup('<{0} class="{1}">{2}</{0}>')
        return Markup("<tr>{}</tr>\n").format(
            Markup().join(
                cell.format(tag, "words" if column < table.words else "number", isolated(text))
                for column, text in enumerate(cells)
            )
        )

    return Markup(
        '<section tabindex="0" aria-label="{0}"><h2>{0}</h2>{4}\n'
        '<table class="{1}"><thead>{2}</thead><tbody>{3}</tbody></table></section>\n'
    ).format(
        table.title,
        "stacks" if table.stacks else "",
        line(table.header, "th"),
        Markup().join(line(row, "td") for row in table.rows),
        table.caption and Markup("<p>{}</p>").format(table.caption),
    )


def _reliability_plot(bins: Sequence[Bin]) -> Markup:
    """Marks in a square of 100 by 100, with y downwards. A dot's area follows its rows."""
    most = max(each.rows for each in bins)
    ticks = "".join(
        f'<path class="grid" d="M{at} 0V100M0 {at}H100"/>'
        f'<text x="{at}" y="107" text-anchor="middle">{at}</text>'
        f'<text x="-3" y="{101.5 - at}" text-anchor="end">{at}</text>'
        for at in range(0, 101, 20)
    )
    dots = "".join(
        f'<circle cx="{each.confidence:.1f}" cy="{100 - each.accuracy:.1f}" '
        f'r="{max(3.5 * (each.rows / most) ** 0.5, 0.7):.1f}"/>'
        for each in bins
    )
    return Markup(ticks + dots)
