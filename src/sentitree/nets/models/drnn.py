"""The deep recursive network of Irsoy and Cardie (2014)."""

import numpy as np

from sentitree.core.errors import InputError
from sentitree.core.settings.models import DrnnSettings
from sentitree.inputs.trees.forest import Forest
from sentitree.inputs.trees.tree import LEAF
from sentitree.inputs.trees.treebank import Floats, Treebank
from sentitree.nets.engine.ops import Activation, Leaves, Mask, Value, Weight, draw_mask
from sentitree.nets.models.base import Arrays
from sentitree.nets.models.tree_net import Batch, Recipe, TreeNet
from sentitree.nets.models.tuning import tuning_table, word_vectors


class DeepRecursiveNet(TreeNet[DrnnSettings]):
    """h_i[n] = f(h_i[l] WL_i + h_i[r] WR_i + h_(i-1)[n] V_i + b_i), their equation 4; f is ReLU.

    In layer 1 a leaf's state is its word vector x, and the weights that read it are untied from
    those that read a phrase (equation 3). Their names end in "x": WLx, WRx, Vx, Ux.

    The controls: f is tanh; those weights are tied again (equation 1); or x is f(vector A + a).
    """

    def forward(self, batch: Batch, w: dict[str, Value]) -> tuple[Value, list[Value]]:
        ops, settings, w = batch.ops, self.settings, self._with_tied(w)
        f = Activation[settings.activation.upper()]
        l2 = settings.l2 if settings.activation_l2 is None else settings.activation_l2
        forest, x = self._leaves(batch, w, f)  # (words, d)
        layers: list[Value] = []  # each (nodes, width)
        for i in range(1, settings.depth + 1):
            if i == 1:
                drive = ops.from_leaf_children(forest, x, w["WLx"], w["WRx"])
            elif i == 2:
                drive = ops.untied(forest, x, w["Vx"], layers[-1], w["V2"])
            else:
                drive = ops.linear(layers[-1], w[f"V{i}"])
            recursion = w[f"WL{i}"], w[f"WR{i}"], w[f"b{i}"], f
            leaves = Leaves.ABSENT if i == 1 else Leaves.COMPUTED
            mask = self._mask(batch, settings.width, settings.dropout)
            layers.append(ops.tree_scan(forest, drive, *recursion, leaves, mask, l2))
        if len(layers) == 1:
            return ops.untied(forest, x, w["Ux"], layers[0], w["U"], w["c"]), layers
        return ops.linear(layers[-1], w["U"], w["c"]), layers  # equation 5

    def _leaves(self, batch: Batch, w: dict[str, Value], f: Activation) -> tuple[Forest, Value]:
        """What enters the tree, and the forest whose words it follows."""
        ops, forest, x = batch.ops, batch.forest, word_vectors(self, batch, w)
        if (width := self.settings.word_layer_width) is None:
            return forest, x
        x = ops.linear(x, w["A"], w["a"], f)
        if (mask := self._mask(batch, width, self._leaf_dropout)) is None:
            return forest, x
        keep = mask.keep[mask.row[: forest.leaves]]  # two leaves of one word now differ
        return forest.leaf_by_leaf(), ops.dropout(ops.rows(x, forest.leaf_word), keep, 1)

    def _with_tied(self, w: dict[str, Value]) -> dict[str, Value]:
        """A weight that reads words is the one that reads phrases, unless `w` has its own."""
        return {of_word: w[of_phrase] for of_word, of_phrase in self._pairs.items()} | w

    def _mask(self, batch: Batch, width: int, rate: float) -> Mask | None:
        settings, forest = self.settings, batch.forest
        if batch.rng is None or not rate:
            return None
        if settings.dropout_mask == "sentence":
            masks, row = len(forest.roots), forest.tree
        else:
            masks, row = forest.nodes, np.arange(forest.nodes, dtype=np.int32)
        return Mask(draw_mask(batch.rng, masks, width, rate), row)

    def at_test_time(self, weights: Arrays) -> Arrays:
        """Scale what reads a hidden state by the share of units that training kept.

        Under one mask a sentence, a unit that survives in a child survives in its parent, so the
        diagonals of WL and WR are never thinned. Scaling them would shrink tall trees' states.
        Leaves have a rate of their own, so even a tied weight reads them at another scale.
        """
        settings = self.settings
        has_dropout = settings.dropout or self._leaf_dropout
        scaled = self._with_tied(weights) if has_dropout else dict(weights)
        for name, matrix in list(scaled.items()):
            reads_leaves = name.endswith("x")
            if name[0] in "WVU":
                rate = self._leaf_dropout if reads_leaves else settings.dropout
                scaled[name] = matrix * np.float32(1 - rate)
                if name[0] == "W" and not reads_leaves and settings.dropout_mask == "sentence":
                    np.fill_diagonal(scaled[name], matrix.diagonal())
        return scaled

    def initial_weights(self, train: Treebank, rng: np.random.Generator) -> dict[str, Weight]:
        settings = self.settings
        d, h = settings.word_layer_width or self._dimension, settings.width
        classes = len(self.classes)
        if settings.tied_leaves and d != h:
            raise InputError(
                f"tied_leaves puts words and phrases in one space, but a word has {d} values and "
                f"width is {h}; set width to {d}, or word_layer_width to {h}"
            )
        self._check_size((3 * settings.depth - 1) * h * h + 2 * d * h)

        def noise(inputs: int, outputs: int, identity: float = 0) -> Weight:
            value = rng.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs)
            value += identity * np.eye(inputs, outputs)
            anchor = identity if settings.l2_toward_identity else 0
            return Weight(value.astype(np.float32), settings.step, settings.l2, anchor)

        def bias(outputs: int) -> Weight:
            return Weight(np.zeros((1, outputs), np.float32), settings.step)

        w = {"WLx": noise(d, h), "WRx": noise(d, h), "U": noise(h, classes), "c": bias(classes)}
        w |= {"Ux": noise(d, classes)} if settings.depth == 1 else {"Vx": noise(d, h)}
        for i in range(1, settings.depth + 1):
            w |= {f"WL{i}": noise(h, h, 0.5), f"WR{i}": noise(h, h, 0.5), f"b{i}": bias(h)}
            if i > 1:
                w[f"V{i}"] = noise(h, h)
        if settings.word_layer_width:
            w |= {"A": noise(self._dimension, d), "a": bias(d)}
        if settings.tied_leaves:
            w = {name: weight for name, weight in w.items() if name not in self._pairs}
        return w | tuning_table(self, train)

    @property
    def recipe(self) -> Recipe:
        settings = self.settings
        return Recipe(
            settings.batch_size,
            accumulator=1e-6,
            root_weight=settings.root_weight,
            average=settings.weight_average,
        )

    def states(self, trees: Treebank) -> list[Floats]:
        layers = super().states(trees)
        layers[0][trees.left == LEAF] = np.nan  # a word vector, which lies in another space
        return layers

    @property
    def _leaf_dropout(self) -> float:
        """Word vectors are never dropped, but the output of a layer on each word is."""
        settings = self.settings
        if settings.word_layer_width is None:
            return 0
        own = settings.word_layer_dropout
        return settings.dropout if own is None else own

    @property
    def _pairs(self) -> dict[str, str]:
        """For each weight that reads a word, the one that reads a phrase in its place."""
        above = {"Ux": "U"} if self.settings.depth == 1 else {"Vx": "V2"}
        return {"WLx": "WL1", "WRx": "WR1"} | above

    @property
    def _dimension(self) -> int:
        assert self.vectors is not None
        return self.vectors.dimension
