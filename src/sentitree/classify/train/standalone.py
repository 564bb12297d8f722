"""`sentitree train`: the pipeline's stages in one process, in a temporary folder."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from sentitree.classify.predict.export import export_model
from sentitree.classify.train.binarize import build_splits
from sentitree.core.progress import note
from sentitree.core.settings.data import DataSettings
from sentitree.core.settings.models import ModelSettings, PretrainedSettings
from sentitree.core.settings.sources import (
    DEFAULT_VECTORS,
    EncoderSettings,
)
from sentitree.core.settings.vector_source import VectorSource
from sentitree.core.store.folders import refuse_foreign_files, reserved
from sentitree.core.store.scratch import checkpoints_of
from sentitree.inputs.trees.variations import build_two_classes
from sentitree.nets.parser.folder import open_parser_folder
from sentitree.nets.training.metrics import Scores
from sentitree.nets.training.plugin_check import check_plugin
from sentitree.nets.training.run import train_run
from sentitree.nets.training.stored import KIND, StoredModel


def train_standalone(
    settings: ModelSettings,
    data: DataSettings,
    source: VectorSource | None,
    parser: Path | None,
    device: str,
    output: Path,
    encoder: EncoderSettings | None = None,
) -> dict[str, Scores]:
    """Returns the scores by split: none, and no folder, if the first epoch diverged."""
    refuse_foreign_files(output, KIND)
    check_plugin(settings)
    if parser is not None:
        open_parser_folder(parser)
    with (
        reserved(output),
        checkpoints_of(output) as scratch,
        TemporaryDirectory(prefix="sentitree-") as work,
    ):
        trees, vectors, run = Path(work, "trees"), None, Path(work, "run")
        dev, test = (Path(name) if name else None for name in (data.dev, data.test))
        build_splits(Path(data.train), dev, test, data, parser, trees)
        if data.task == "binary":
            given, trees = trees, trees.with_name("two classes")
            build_two_classes(given, trees)
        chosen = source or VectorSource.parse(DEFAULT_VECTORS)
        if isinstance(settings, PretrainedSettings) and chosen.kind != "none":
            from sentitree.inputs.vectors.sources import encode_trees, locate_vectors
            from sentitree.inputs.vectors.subset import build_vectors

            vectors, dimensions = Path(work, "subset"), settings.vector_dimensions
            if chosen.kind == "encoder":
                encode_trees(
                    chosen, trees, encoder or EncoderSettings(), dimensions, device, vectors
                )
            else:
                path, name = locate_vectors(chosen)
                build_vectors(path, trees, None, dimensions, name, vectors)
        elif source is not None and source.kind != "none":
            note(f"note: {settings.model} reads no pretrained vectors, so {source} is not used")
        used = train_run(settings, trees, vectors, device, scratch, settings.model, run, 0)
        if scores := StoredModel(run).scores:
            refuse_foreign_files(output, KIND)
            export_model(run, output, parser, run_vectors=vectors)
        shutil.rmtree(used)
    return scores
