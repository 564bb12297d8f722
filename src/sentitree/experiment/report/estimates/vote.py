"""An ensemble that records are enough for: the runs of the best models vote on each sentence."""

from collections.abc import Sequence

import numpy as np
from pandas import DataFrame

from sentitree.experiment.report.cells import Row, joined
from sentitree.experiment.report.study import Study


def best_vote(study: Study, models: DataFrame) -> Row | None:
    """Of the best model on dev, the two best, and so on: the vote that is best on dev.

    Only that one is scored on test. None with fewer than three runs.
    """
    ranked = models.dropna(subset="dev_root").sort_values(
        "dev_root", ascending=False, kind="stable"
    )
    runs = study.runs[(study.runs.part == "grid") & study.runs.scored]
    runs = runs.sort_values("dev_root", ascending=False, kind="stable")
    groups = [ranked[:count] for count in range(1, len(ranked) + 1)]
    votes = [(group, runs.run[runs.setting.isin(group.setting)].tolist()) for group in groups]
    if not (votes := [(group, own) for group, own in votes if len(own) >= 3]):
        return None
    group, voters = max(votes, key=lambda vote: _root_accuracy(study, vote[1], "dev"))
    held_out = (split for split in study.splits if split != "train")
    names = ", ".join(group.title)
    note = f"the {len(voters)} runs of {names}, the best of {len(votes)} votes on dev"
    return {
        **{f"{split}_root": _root_accuracy(study, voters, split) for split in held_out},
        **{"parameters": int(runs.parameters[runs.run.isin(voters)].sum()), "note": [note]},
        **{name: joined(group[name]) for name in ("vectors", "encoded_in")},
    }


def _root_accuracy(study: Study, voters: Sequence[str], split: str) -> float:
    """The commonest answer wins. In a tie, that of the first voter who gave one of them does."""
    said = np.array([study.answers_of(run, split).answer for run in voters])  # (voters, sentences)
    support = np.array([(said == own).sum(axis=0) for own in said])
    winners = said[support.argmax(axis=0), np.arange(said.shape[1])]
    gold = study.answers_of(voters[0], split).gold.to_numpy()
    return float(100 * (winners == gold)[gold >= 0].mean())
