"""The page of predictions: one file, written as the rows come. page.js builds its table."""

import zlib
from base64 import b64encode
from collections.abc import Sequence
from typing import IO, Any, NamedTuple

import numpy as np
from markupsafe import Markup

from sentitree.classify.draw.alignment import Span
from sentitree.classify.draw.html import asset, class_data, compact_json, tree_assets, tree_data
from sentitree.classify.draw.terminal import printable
from sentitree.inputs.trees.tree import Tree
from sentitree.inputs.trees.treebank import Floats

_NODES_IN_A_BLOCK = 10_000  # opening a row unpacks the trees of its block alone
_ROWS_IN_A_BLOCK = 1_000
_CLASSES_IN_A_ROW = 5  # the likeliest


class Reasons(NamedTuple):
    """Why a row has its label and not the class `against`."""

    weights: Sequence[tuple[Span, float]]  # each phrase, in characters of the text as it is shown
    bias: float
    against: int
    deciding: Sequence[str]  # the phrases that decided, if the user asked for them


class PredictionsPage:
    def __init__(self, stream: IO[str], title: str, classes: Sequence[str]) -> None:
        self._stream = stream
        styles = class_data(classes)
        self._sides = [style["side"] for style in styles]
        self._rows: list[dict[str, Any]] = []
        self._trees: list[dict[str, Any] | None] = []
        self._nodes = 0
        start, _, self._end = asset("page.html").partition("<!-- rows -->\n")
        stream.write(
            Markup(start).format(
                title=printable(title),
                classes=compact_json(styles),
                tree_assets=tree_assets(),
                style=Markup(asset("page.css")),
                script=Markup(asset("evidence.js") + asset("page.js")),
            )
        )

    def add(
        self,
        name: str,
        text: str | None,
        tree: Tree,
        probabilities: Floats,
        reasons: Reasons,
        roots: Sequence[int] = (),
    ) -> None:
        """`text` is None where the user gave only the tree. `roots` are the sentences' nodes."""
        data = tree_data(tree, probabilities, text)
        data |= {"bias": round(reasons.bias, 3), "deciding": list(reasons.deciding)}
        if len(roots) > 1:
            data["sentences"] = list(roots)
        root, sides = probabilities[-1].tolist(), self._sides
        likeliest = np.argsort(-probabilities[-1], kind="stable")[:_CLASSES_IN_A_ROW].tolist()
        of_side = sum(p for p, side in zip(root, sides, strict=True) if side == sides[likeliest[0]])
        row = {
            "id": name,
            "text": data.pop("text") if text is None else text,
            "shares": [[at, round(root[at], 6)] for at in likeliest],
            "ofSide": round(of_side, 6),
            "against": reasons.against,
            "weights": [[*span, round(weight, 3)] for span, weight in sorted(reasons.weights)],
        }
        if "text" in data:  # its words could not be found in the text, and are written out
            row["spelled"] = data.pop("text")
        self._nodes += len(probabilities)
        self._append(row, data)

    def add_unlabelled(self, name: str, text: str) -> None:
        self._append({"id": name, "text": text}, None)

    def finish(self) -> None:
        self._write_block()
        self._stream.write(self._end)

    def _append(self, row: dict[str, Any], tree: dict[str, Any] | None) -> None:
        self._rows.append(row)
        self._trees.append(tree)
        if self._nodes >= _NODES_IN_A_BLOCK or len(self._rows) >= _ROWS_IN_A_BLOCK:
            self._write_block()

    def _write_block(self) -> None:
        packed = b64encode(zlib.compress(compact_json(self._trees).encode(errors="replace")))
        self._stream.write(
            f'<script type="application/json" class="rows">{compact_json(self._rows)}</script>\n'
            f'<script type="text/plain">{packed.decode()}</script>\n'
        )
        self._rows, self._trees, self._nodes = [], [], 0
