"""A study's records as tidy DataFrames. Every table is made from these.

`runs` has a row for each run and each part that it plays:

    run        its key, which joins the other frames
    part       "grid", "other_vectors", "less_data", "folds" or "two_class"
    fold       0 for the official split, and from 1 in the part "folds"
    entry      the model's place in the study
    family     "drnn", "linear", "baseline", "recipe" or "variant"
    like, description    of a variant: the entry that it starts from, and its title in the settings
    name       the model as params.yaml names it, such as "4×174" or "rntn"
    title      the model as the tables print it, such as "RNTN"
    setting    a number for the model at one setting, shared by its seeds, folds and two-class runs
    chosen     whether that setting won on dev
    shown      whether it stands for the model: it is chosen, or is the first where all diverged
    choosing_seeds, choosing_dev_root, choosing_dev_all    what the setting was compared by
    model, seed, depth, width, middle, dropout, step       None where the model has no such setting
    settings   all of its settings, as a dict
    swept      those that tell it from the model's other settings, as a dict of texts
    source     the source of vectors that the run was given
    vectors    that source, or `NO_PRETRAINED_VECTORS` where the model reads none
    encoder    how an encoder is read, as a dict, whether or not the source is one
    parameters, status, epochs_run, best_epoch, train_fraction, train_sentences, test_sentences
    scored     whether it has a best epoch, which a run that diverged at once lacks
    train_root … test_all    accuracies in percent, NaN where there is none
    test_words, test_phrases    test_all's two parts: single words, and two words or more
    seconds, seconds_per_epoch, seconds_to_best_epoch, processor, device, encoded_in

`answers` has a row for each scored run and each dev or test sentence:

    run, split
    sentence   its place in that split of the run's own trees
    gold, answer    the root's label and the likeliest class, as indices; negative for none
    reversed   1 where its words' labels add up to the other polarity; all 0 in an earlier record
    root_right, root_asked, binary_right, binary_asked, all_right, all_asked
               by each measure, how many of the sentence's nodes were right, and how many count

`epochs` has run, epoch, loss, dev_root and dev_all. `lengths` has run, split, words (a band of
phrase lengths), phrases and accuracy.
"""

from collections import defaultdict
from functools import cache
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from pandas import Categorical, DataFrame

from sentitree.classify.draw.terminal import printable
from sentitree.core.settings.registry import MODELS
from sentitree.core.settings.sources import NO_VECTORS
from sentitree.core.store.revisions import added_settings
from sentitree.experiment.results import ListedRun, Results, setting_text
from sentitree.nets.training.metrics import MEASURES, Scores, mean_on_dev
from sentitree.nets.training.run_records import LENGTH_STARTS, Answers, DataRecord, RunRecord

NO_PRETRAINED_VECTORS = "none pretrained"
SETTINGS = ["depth", "width", "middle", "dropout", "step"]
ACCURACIES = [f"{split}_{measure}" for split in ("train", "dev", "test") for measure in MEASURES]
BY_LENGTH = ["test_words", "test_phrases"]
TIMES = ["seconds_per_epoch", "seconds", "seconds_to_best_epoch"]
MACHINE = ["processor", "device", "encoded_in"]
Labels = dict[str, Any]
Runs = list[tuple[RunRecord, DataRecord]]  # each with the trees that it was scored on


class Frames(NamedTuple):
    runs: DataFrame
    answers: DataFrame
    epochs: DataFrame
    lengths: DataFrame


def read_frames(folder: Path, results: Results) -> Frames:
    """The paths in `results` are relative to `folder`."""
    read_run, read_trees = cache(RunRecord.read), cache(DataRecord.read)
    rows: list[Labels] = []
    opened: dict[str, tuple[RunRecord, DataRecord]] = {}
    for _, group in groupby(results.runs, lambda run: (run.part, run.fold, run.setting)):
        listed = list(group)
        labels, trees = _labels(listed[0], results), read_trees(folder / listed[0].trees)
        seeds = [read_run(folder / run.record) for run in listed]
        choosing = [run.scores for run in seeds[: labels["choosing_seeds"]]]
        labels |= {"choosing_seeds": len(choosing), "test_sentences": trees.sentences.get("test")}
        labels |= {"train_sentences": trees.sentences["train"]}
        labels |= {f"choosing_dev_{each}": mean_on_dev(choosing, each) for each in ("root", "all")}
        rows += [
            labels | _run_columns(run, labels["source"]) | length_columns(run.answers, trees)
            for run in seeds
        ]
        opened |= {run.key: (run, trees) for run in seeds}
    _add_swept(rows)
    counts = ["entry", "like", "choosing_seeds", "parameters", "best_epoch", "test_sentences"]
    types = dict.fromkeys(counts, "Int64")
    types |= dict.fromkeys([*ACCURACIES, *BY_LENGTH, *TIMES], "float")
    types |= dict.fromkeys(["choosing_dev_root", "choosing_dev_all"], "float")
    table = DataFrame(rows, dtype=object)
    # The settings stay as they were written, as a plug-in may give them any type.
    table = table.drop(columns=SETTINGS).astype(types).infer_objects().join(table[SETTINGS])
    runs = list(opened.values())
    return Frames(table, _answers(runs), _epochs(runs), _lengths(runs))


def accuracy_columns(scores: dict[str, Scores]) -> dict[str, float | None]:
    pairs = (column.split("_") for column in ACCURACIES)
    return {f"{split}_{measure}": scores.get(split, {}).get(measure) for split, measure in pairs}


def length_columns(answers: dict[str, Answers], trees: DataRecord) -> dict[str, float | None]:
    if "test" not in answers:
        return dict.fromkeys(BY_LENGTH)
    counts = np.array([answers["test"].by_length, trees.gold["test"].by_length])
    parts = zip(BY_LENGTH, np.add.reduceat(counts, [0, 1], axis=1).T.tolist(), strict=True)
    return {column: 100 * right / asked if asked else None for column, (right, asked) in parts}


def swept_text(swept: dict[str, str]) -> str:
    return " ".join(f"{name}={value}" for name, value in swept.items())


def whole_settings(settings: Labels) -> Labels:
    """A record leaves out each added setting that has its first default, as its key does."""
    kind = MODELS.get(settings["model"])
    added = added_settings(kind) if kind else {}
    return settings | {name: value for name, value in added.items() if name not in settings}


def _add_swept(rows: list[Labels]) -> None:
    texts = [
        {k: printable(setting_text(v)) for k, v in whole_settings(row["settings"]).items()}
        for row in rows
    ]
    tried: dict[Any, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row, own in zip(rows, texts, strict=True):
        for name in (name for name in own if name != "seed" and row["part"] == "grid"):
            tried[row["entry"]][name].add(own[name])
    for row, own in zip(rows, texts, strict=True):
        row["swept"] = {
            name: own[name] for name, seen in tried[row["entry"]].items() if len(seen) > 1
        }


def file_title(name: str) -> str:
    """A file or another source, without the folders of this machine."""
    return printable(Path(name).name if Path(name).is_absolute() else name)


def _labels(run: ListedRun, results: Results) -> Labels:
    """The columns that say what part a run plays."""
    model = results.models[run.entry]
    played = ("part", "fold", "entry", "setting", "chosen", "shown", "train_fraction")
    return {
        **{name: getattr(run, name) for name in played},
        **{name: getattr(model, name) for name in ("family", "like", "choosing_seeds")},
        **{name: printable(getattr(model, name)) for name in ("name", "title", "description")},
        "source": file_title(run.vectors),
        "encoder": run.encoder.model_dump() if run.encoder else {},
    }


def _run_columns(run: RunRecord, source: str) -> Labels:
    settings = run.settings.model_dump(mode="json")
    reads_vectors = "vector_dimensions" in settings and source != NO_VECTORS
    # The first epoch may include compiling the kernel, so it counts as no longer than the rest.
    first, *rest = (epoch.train_seconds for epoch in run.history)
    seconds = [min(first, max(rest, default=first)), *rest]
    return {
        "run": run.key,
        **{name: settings.get(name) for name in ("model", "seed", *SETTINGS)},
        "settings": settings,
        "vectors": source if reads_vectors else NO_PRETRAINED_VECTORS,
        "parameters": run.parameters,
        "status": run.status,
        "epochs_run": len(run.history),
        "best_epoch": run.best_epoch,
        "scored": run.best_epoch is not None,
        **accuracy_columns(run.scores),
        "seconds": sum(seconds),
        "seconds_per_epoch": median(seconds),
        "seconds_to_best_epoch": sum(seconds[: run.best_epoch]) if run.best_epoch else None,
        **{name: run.machine.get(name, "") for name in MACHINE},
    }


def _answers(runs: Runs) -> DataFrame:
    counts = [f"{measure}_{kind}" for measure in MEASURES for kind in ("right", "asked")]
    columns = ["sentence", "gold", "answer", "reversed", *counts]
    keys, splits, blocks = [], [], []
    for run, trees in runs:
        for split, answers in run.answers.items():
            tallies, gold = answers.tallies(trees, split), trees.gold[split]
            places = np.arange(len(gold.root))
            roots = np.array(
                [places, gold.root, answers.root, np.isin(places, gold.reversed or [])]
            )
            blocks.append(np.vstack([roots, *(tallies[each] for each in MEASURES)], dtype=np.int32))
            keys.append(run.key)
            splits.append(split)
    sizes = [block.shape[1] for block in blocks]
    table = DataFrame(np.hstack(blocks).T if blocks else [], columns=columns, dtype=np.int32)
    table.insert(0, "run", Categorical(keys).repeat(sizes))
    table.insert(1, "split", Categorical(splits).repeat(sizes))
    return table


def _epochs(runs: Runs) -> DataFrame:
    rows = [
        (run.key, e.epoch, e.loss, e.dev_root, e.dev_all) for run, _ in runs for e in run.history
    ]
    return DataFrame(rows, columns=["run", "epoch", "loss", "dev_root", "dev_all"])


def _lengths(runs: Runs) -> DataFrame:
    ends = [start - 1 for start in LENGTH_STARTS[1:]]
    bands = [f"{a} to {b}" if a < b else str(a) for a, b in zip(LENGTH_STARTS, ends, strict=False)]
    bands.append(f"{LENGTH_STARTS[-1]} or more")
    rows = [
        (run.key, split, words, phrases, 100 * right / phrases)
        for run, trees in runs
        for split, said in run.answers.items()
        for words, phrases, right in zip(
            bands, trees.gold[split].by_length, said.by_length, strict=True
        )
        if phrases
    ]
    return DataFrame(rows, columns=["run", "split", "words", "phrases", "accuracy"])
