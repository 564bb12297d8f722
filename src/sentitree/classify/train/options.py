"""The options of `sentitree train`, as the command and as `sentitree.train` take them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sentitree.classify.predict.predictor import Predictor, load
from sentitree.classify.train.standalone import train_standalone
from sentitree.core.errors import InputError
from sentitree.core.settings.base import validate
from sentitree.core.settings.data import DataSettings
from sentitree.core.settings.registry import model_settings
from sentitree.core.settings.sources import CONTEXT_PREFIX, EncoderSettings
from sentitree.core.settings.vector_source import VectorSource
from sentitree.nets.models.plugins import with_plugins
from sentitree.nets.training.metrics import Scores

File = str | os.PathLike[str]
_SOURCE = "the options"


def train(
    train: File,
    output: File,
    *,
    dev: File | None = None,
    test: File | None = None,
    vectors: File | None = None,
    layers: Sequence[int] | None = None,
    model: str = "drnn",
    classes: Sequence[str] | None = None,
    task: str = "fine",
    format: str | None = None,
    no_header: bool = False,
    column: str | int | None = None,
    label_column: str | int | None = None,
    encoding: str = "utf-8",
    parser: File | None = None,
    device: str = "cpu",
    plugins: Iterable[File] = (),
    **settings: Any,
) -> Predictor:
    """Train one model into the folder `output`, and open it. `settings` are the model's own.

    Raises ValueError for bad input, and where the first epoch diverges.
    """
    paths = {"train": train, "dev": dev, "test": test}
    data: dict[str, Any] = {split: file and os.fspath(file) for split, file in paths.items()}
    data |= {"classes": classes, "format": format, "no_header": no_header, "encoding": encoding}
    data |= {"text_column": column, "label_column": label_column, "task": task}
    files = [Path(file) for file in ([plugins] if isinstance(plugins, str | Path) else plugins)]
    source, parsing = os.fspath(vectors) if vectors else None, Path(parser) if parser else None
    if device not in ("cpu", "cuda"):
        raise InputError(f"the device is cpu or cuda, not {device!r:.40}")
    folder = Path(output)
    if not train_from_options(
        model, settings, data, source, layers, parsing, device, files, folder
    ):
        raise InputError(f"{model} diverged in its first epoch; try a smaller step")
    return load(folder, plugins=files)


def train_from_options(
    model: str,
    settings: Mapping[str, Any],
    data: Mapping[str, Any],
    vectors: str | None,
    layers: Sequence[int | str] | None,
    parser: Path | None,
    device: str,
    plugins: Sequence[Path],
    output: Path,
) -> dict[str, Scores]:
    """Type the options, and train."""
    typed = model_settings(model, settings, _SOURCE, known=with_plugins(plugins))
    source = VectorSource.parse(vectors) if vectors else None
    if layers is not None and (source is None or source.kind != "encoder"):
        raise InputError(f"--layers is for --vectors {CONTEXT_PREFIX}NAME alone")
    encoder = validate(EncoderSettings, {"layers": layers}, _SOURCE)
    files = validate(DataSettings, data, _SOURCE)
    return train_standalone(typed, files, source, parser, device, output, encoder)
