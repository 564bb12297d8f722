"""The ready model's card: what it is, which run it comes from, and whose work it rests on."""

from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.planning.steps import Step
from sentitree.inputs.vectors.context.vectors import ContextVectors
from sentitree.nets.training.stored import StoredModel

CARD = "README.md"
_TEXT = """\
# The model `{preset}`

It sorts English text, and each phrase in it, into five classes from very negative to very positive.
`make ready-model` writes this folder. `docs/guides/sentiment.md` has its use and its limits.

| | |
|---|---|
| run | `{run.key}` of the preset `{preset}`: {run.label} |
| its record | `{record}` |
| chosen by | root accuracy on dev, among the preset's runs on these layers |
| net | `{net}`, with {parameters:,} parameters |
| encoder | `{pin.name}` at `{pin.revision}`, frozen |
| layers read | {layers}, in {precision} |
| parser | `{parser.key}` |

These are its accuracies in percent, on the treebank's own trees.

| split | root | binary | all nodes |
|---|--:|--:|--:|
| dev | {dev[root]:.2f} | {dev[binary]:.2f} | {dev[all]:.2f} |
| test | {test[root]:.2f} | {test[binary]:.2f} | {test[all]:.2f} |

## Sources and licences

- These files are under sentitree's MIT licence.
- The net and the parser learned from the Stanford Sentiment Treebank, the work of Socher et al.
  (2013) and their annotators, on the film reviews of Pang and Lee (2005). Its archive states no
  licence. This folder holds none of its sentences or words.
- RoBERTa (Liu et al. 2019) is under the MIT licence. Its files are not here, and are fetched from
  the Hugging Face hub. The projections here were computed from its token table.
"""


def card_text(
    plan: Plan, run: Step, parser: Step, stored: StoredModel, vectors: ContextVectors
) -> str:
    return _TEXT.format(
        preset=plan.preset,
        run=run,
        record=plan.committed.path(run.key).as_posix(),
        net=stored.values["model"],
        parameters=stored.parameters,
        pin=vectors.pin,
        layers=", ".join(map(str, vectors.layers)),
        precision=vectors.encoded_in,
        parser=parser,
        **stored.scores,
    )
