"""An export that is small enough for the package: it leaves its token table on the hub."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from sentitree.classify.predict.export import export_model
from sentitree.core.errors import InputError
from sentitree.core.settings.sources import KNOWN_TABLES
from sentitree.core.store.files import write_json
from sentitree.core.store.folders import FORMAT_VERSION, MANIFEST, Folder, write_folder
from sentitree.experiment.planning.plan import Plan
from sentitree.experiment.ready.card import CARD, card_text
from sentitree.inputs.labels import SENTIMENT_NAMES
from sentitree.inputs.vectors import WordVectors, word_vectors
from sentitree.inputs.vectors.context.vectors import STATIC, ContextVectors
from sentitree.inputs.vectors.linked_table import LinkedTable
from sentitree.inputs.vectors.token_table import TABLE_FILES
from sentitree.nets.training.stored import DEV_LABELS, KIND, PARSER, VECTORS, StoredModel

_ABOUT_THE_TREEBANK = ("predictions.safetensors", DEV_LABELS)


def package_best_run(plan: Plan, output: Path) -> None:
    """The run that the study exports, with its parser, named classes and a card."""
    run, parser = plan.exported, plan.inputs.parser
    if run is None or parser is None or not parser.is_done:
        raise InputError(f"the preset {plan.preset} is not trained here; run `make ready-model`")
    stored = StoredModel(run.path)
    vectors = stored.vectors()
    assert isinstance(vectors, ContextVectors) and vectors.static
    pin = vectors.pin
    link = LinkedTable(pin.name, str(pin.revision), str(KNOWN_TABLES[pin.name].tensor), pin.sha256)
    with TemporaryDirectory() as work, write_folder(output, KIND, FORMAT_VERSION) as folder:
        export_model(run.path, whole := Path(work, "model"), parser.path, calibrate=True)
        _copy_linked(Folder(whole, KIND), folder, link)
        record = stored.folder.json("model.json") | {"classes": SENTIMENT_NAMES}
        write_json(folder / "model.json", record)
        card = card_text(plan, run, parser, stored, vectors)
        (folder / CARD).write_text(card, encoding="utf-8", newline="\n")
        _check_link(vectors.static, folder / VECTORS / STATIC)
        _check_link(WordVectors.load(parser.path / VECTORS), folder / PARSER / VECTORS)


def _copy_linked(source: Folder, target: Path, link: LinkedTable) -> None:
    """Copy a stored folder and its parts, with `link` in place of each token table."""
    names = [Path(name) for name in source.names]
    skipped = {name.as_posix() for name in names if len(name.parts) > 1}
    source.copy_into(target, {*skipped, *TABLE_FILES, *_ABOUT_THE_TREEBANK})
    if source.kind == word_vectors.KIND and any(file in source for file in TABLE_FILES):
        link.write(target)
    for name in names:
        if len(name.parts) == 2 and name.name == MANIFEST:
            part = Folder(source.path / name.parent, None)
            with write_folder(target / name.parent, part.kind) as folder:
                _copy_linked(part, folder, link)


def _check_link(trained_on: WordVectors, linked: Path) -> None:
    if not np.array_equal(WordVectors.load(linked).lookup(trained_on.words), trained_on.matrix):
        raise InputError(f"the hub's token table does not give the vectors of {trained_on.name}")
