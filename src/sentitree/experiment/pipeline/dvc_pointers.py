"""DVC's pointer files. FOLDER.dvc is in git, and names the content of FOLDER in DVC's cache."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any


def pointer_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.dvc")


class Pointers:
    """Those of the project in this folder. DVC is opened only when one is read or written."""

    def __init__(self) -> None:
        self._opened: Any = None
        self._outputs: dict[str, Any] = {}

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    def matches(self, folder: Path) -> bool:
        """Whether the folder and DVC's cache both hold what its pointer names."""
        output = self._output(folder)
        return output is not None and not output.changed()

    def key_of(self, folder: Path) -> str | None:
        """The key that `add` was given for it."""
        output = self._output(folder)
        return output and (output.stage.meta or {}).get("key")

    def add(self, folders: Sequence[Path], key: str | None = None) -> None:
        if not folders:
            return
        for stage in self._repository().add(list(map(str, folders))):
            if key:
                stage.meta = {"key": key}
                stage.dump()
                self._track(stage.relpath)

    def check_out(self, folder: Path) -> None:
        """If DVC's cache has it."""
        output = self._output(folder)
        if output is not None and not output.changed_cache():
            self._repository().checkout([str(pointer_of(folder))])

    def _track(self, file: str) -> None:
        with self._repository().scm_context as git:
            git.track_file(file)

    def _output(self, folder: Path) -> Any:
        if not pointer_of(folder).exists():
            return None
        if not self._outputs:
            self._outputs = {output.fs_path: output for output in self._repository().index.outs}
        return self._outputs.get(str(folder.absolute()))

    def _repository(self) -> Any:
        if self._opened is None:
            from dvc.repo import Repo

            self._opened = Repo(".")
            self._opened.scm_context.quiet = True
            if "DVC_EXP_BASELINE_REV" in os.environ:  # an experiment keeps only what is staged
                self._opened.scm_context.autostage = True
        return self._opened
