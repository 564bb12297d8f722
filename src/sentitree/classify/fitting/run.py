"""The steps of `fit`, from checked rows to a model folder."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sentitree.classify.draw.card import Card
from sentitree.classify.fitting.blending import blend, worth_keeping
from sentitree.classify.fitting.candidates import (
    TrainingSet,
    gram_candidate,
    mean_candidate,
    treebank_candidate,
)
from sentitree.classify.fitting.card import make_card
from sentitree.classify.fitting.doubts import Doubt, doubtful_labels, write_doubts
from sentitree.classify.fitting.pretrained import Pretrained, build_row_vectors, copy_model_vectors
from sentitree.classify.fitting.table import SplitTable
from sentitree.classify.fitting.tree_nets import net_candidate
from sentitree.classify.predict.calibration import CALIBRATION
from sentitree.classify.predict.documents import read_documents
from sentitree.classify.predict.export import export_model
from sentitree.core.progress import Countdown, note
from sentitree.core.settings.fitting import BlendSettings, FitSettings, VotingSettings
from sentitree.core.store.csv_rows import write_csv
from sentitree.core.store.files import write_json
from sentitree.core.store.folders import MANIFEST, refuse_foreign_files, reserved, write_folder
from sentitree.core.store.keys import code_key, key_of
from sentitree.core.store.scratch import beside, checkpoints_of, hide_from_git
from sentitree.inputs.rows.rows import Row, batched
from sentitree.inputs.trees.splits import load_splits, save_splits
from sentitree.inputs.trees.tree import Tree
from sentitree.inputs.vectors.context.joined import JoinedVectors
from sentitree.inputs.vectors.context.vectors import ContextVectors
from sentitree.inputs.vectors.opening import StoredVectors, open_vectors
from sentitree.nets.models.blend import Blend
from sentitree.nets.parser.parsing import Parser
from sentitree.nets.training.loop import Epoch, Outcome
from sentitree.nets.training.stored import KIND, VECTORS, write_model

CARD_PAGE, CARD_SCORES, SPLITS = "card.html", "card.json", "splits.csv"
DOUBTS = "doubtful.csv"
_REPORT_KIND = "model's report"


def fit_table(table: SplitTable, settings: FitSettings, output: Path) -> Card | None:
    """Write the model folder. With test rows it gets a card, and a report beside it."""
    _refuse_to_lose_files(output, table)
    with reserved(output), checkpoints_of(output) as scratch:
        pretrained = Pretrained.find(settings, scratch)
        rows = [[(row.text, row.label) for row in own] for own in (table.train, table.test)]
        sources = [str(source) for source in pretrained.vectors]
        read = rows, table.classes, sources, pretrained.checksums(), settings.seed
        work = scratch / key_of(code_key(__name__), *read, settings.precision)
        if work.exists():
            note(f"going on from {scratch}")
        run = work / "run"
        vectors, card, doubts = _fit(table, settings, pretrained, work, run)
        _refuse_to_lose_files(output, table)
        export_model(run, output, pretrained.parser, run_vectors=vectors)
        if card:
            with write_folder(beside(output, "report"), _REPORT_KIND) as folder:
                hide_from_git(folder)  # both files quote rows
                (folder / CARD_PAGE).write_text(card.page(), encoding="utf-8")
                write_doubts(folder / DOUBTS, doubts)
        shutil.rmtree(work)
    return card


def _refuse_to_lose_files(output: Path, table: SplitTable) -> None:
    refuse_foreign_files(output, KIND)
    if table.test:
        refuse_foreign_files(beside(output, "report"), _REPORT_KIND)


def _fit(
    table: SplitTable, settings: FitSettings, pretrained: Pretrained, work: Path, run: Path
) -> tuple[Path, Card | None, list[Doubt]]:
    """Store the model in `run`. Returns the folder of its vectors, its card and the doubts."""
    started, trees = time.process_time(), work / "trees"
    note("step 1 of 4: parsing")
    if not (trees / MANIFEST).exists():
        save_splits(trees, _parse(table, Parser.load(pretrained.parser)), table.classes)
    splits = load_splits(trees)
    note(f"step 2 of 4: reading the words with {' and '.join(map(str, pretrained.vectors))}")
    folders = [work / VECTORS / str(number) for number in range(len(pretrained.vectors))]
    for source, folder in zip(pretrained.vectors, folders, strict=True):
        if (folder / MANIFEST).exists():
            continue
        if pretrained.treebank:
            copy_model_vectors(pretrained.treebank, splits.values(), folder)
        else:
            build_row_vectors(source, settings, folder == folders[0], trees, folder)
    sources = {_short_name(own): own for own in map(open_vectors, folders)}

    note("step 3 of 4: training the candidates")
    training = TrainingSet(splits["train"], table.folds, work, table.spare_folds)
    grams, vocabulary = gram_candidate(training)
    means = [mean_candidate(training, sources[name], name, n) for n, name in enumerate(sources)]
    kept = worth_keeping(training, means, [grams])
    vectors, leaves = open_vectors(folders[kept[0]]), folders[kept[0]]
    if len(kept) > 1:
        vectors = JoinedVectors([ContextVectors(folders[at]) for at in kept])
        vectors.save(leaves := work / VECTORS / "joined")
    net = VotingSettings(seed=settings.seed)
    model = Blend(BlendSettings(seed=settings.seed, net=net), table.classes, vectors)
    model.vocabulary, candidates = vocabulary, [*(means[at] for at in kept), grams]
    if pretrained.treebank:
        candidates.append(treebank_candidate(training, pretrained.treebank.load(vectors)))
        model.settings = model.settings.model_copy(
            update={"treebank": pretrained.treebank.settings}
        )
    if nets := net_candidate(training, vectors, net, settings.minutes):
        candidates.append(nets)
        model.settings = model.settings.model_copy(update={"nets": len(nets.dev_logits)})
    notes = [f"The word vectors come from {vectors.name}."]
    notes += [
        f"{name} is left out, as it added nothing on held-out training rows."
        for at, name in enumerate(sources)
        if at not in kept
    ]
    if settings.minutes is not None or model.settings.nets < len(table.folds):
        notes.append(_describe_nets(model.settings.nets, len(table.folds), settings.minutes))
        note(notes[-1])
    blending = blend(training, candidates)
    model.restore(blending.state)
    accuracy = 100 * float((blending.dev_logits.argmax(axis=1) == blending.gold).mean())
    outcome = Outcome([Epoch(1, time.process_time() - started, 0, accuracy, accuracy)], 1)

    doing = "scoring against the baselines, and saving" if table.test else "saving"
    note(f"step 4 of 4: {doing}")
    card, doubts = None, []
    if test := splits.get("test"):
        card = make_card(table, training, test, model, sources, candidates, blending, notes)
        doubts = doubtful_labels(table, training, candidates)
    with write_folder(run, KIND) as folder:
        write_model(folder, model, outcome, splits, vectors.name, leaves.name)
        write_json(folder / CALIBRATION, {"temperature": blending.temperature})
        if card:
            _write_card(folder, card.without_rows(), table)
    return leaves, card, doubts


def _short_name(vectors: StoredVectors) -> str:
    if isinstance(vectors, ContextVectors):
        return Path(vectors.pin.name).name
    return "word vectors"


def _describe_nets(trained: int, folds: int, minutes: float | None) -> str:
    cause = "as one diverged" if minutes is None else f"under a time limit of {minutes:g} minutes"
    return f"{trained} of {folds} tree nets were trained, {cause}."


def _parse(table: SplitTable, parser: Parser) -> dict[str, list[Tree]]:
    countdown = Countdown("parsing", sum(len(row.text) for row in (*table.train, *table.test)))

    def trees_of(rows: Sequence[Row]) -> list[Tree]:
        trees = []
        for batch in batched(rows):
            for row, document in zip(batch, read_documents(batch, lambda: parser), strict=True):
                assert document is not None, row.place  # the table keeps only rows with words
                trees.append(replace(document.tree, labels=[*document.tree.labels[:-1], row.label]))
            countdown.advance(sum(len(row.text) for row in batch))
        return trees

    splits = {"train": table.train, "test": table.test}
    return {name: trees_of(rows) for name, rows in splits.items() if rows}


def _write_card(folder: Path, card: Card, table: SplitTable) -> None:
    (folder / CARD_PAGE).write_text(card.page(), encoding="utf-8")
    write_json(folder / CARD_SCORES, card_record(card))
    with (folder / SPLITS).open("w", newline="") as stream:
        rows = [(row.line, name) for name in ("train", "test") for row in getattr(table, name)]
        write_csv(stream, [("line", "split"), *rows])


def card_record(card: Card) -> dict[str, object]:
    return {
        **card.scores,
        "verdict": card.verdict,
        "baselines": card.baselines,
        "notes": card.notes,
    }
