"""The folders beside a model that hold the user's text, and that git must not add."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sentitree.core.store.files import atomic_file

_IGNORE_LIST = ".gitignore"


def beside(model: Path, ending: str) -> Path:
    return model.resolve().with_name(f"{model.resolve().name}.{ending}")


def hide_from_git(folder: Path) -> None:
    """Call it before writing anything else there, so that no interruption comes between."""
    with atomic_file(folder / _IGNORE_LIST) as partial:
        partial.write_text("*\n", encoding="utf-8")


@contextmanager
def checkpoints_of(model: Path) -> Iterator[Path]:
    """The folder for unfinished work on `model`. It stays as long as it holds any."""
    folder = beside(model, "checkpoints")
    folder.mkdir(exist_ok=True)
    hide_from_git(folder)
    try:
        yield folder
    finally:
        if list(folder.glob("*")) == [folder / _IGNORE_LIST]:
            (folder / _IGNORE_LIST).unlink()
            with suppress(OSError):  # it may be a link to another disk
                folder.rmdir()
