"""`sentitree init`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from sentitree.errors import InputError
from sentitree.progress import note
from sentitree.store.keys import PACKAGE

# pyproject.toml puts the same files into the wheel.
_PIPELINE = (
    "Snakefile",
    "params.yaml",
    "dvc.yaml",
    ".dvcignore",
    ".gitignore",
    "profiles",
    "workflow/presets",
    "workflow/rules",
)
_CODE_STAGE = """stages:
  # There is no src/ here, so the other stages depend on the installed package's key.
  code:
    cmd: sentitree stage code-key > code-key.txt
    always_changed: true
    outs:
      - code-key.txt: {cache: false}
"""


def init(folder: Annotated[Path, typer.Argument(help="Where to put the pipeline.")]) -> None:
    """Write a working copy of the pipeline, ready for `snakemake` and `dvc repro`."""
    source = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parent.parent
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder")
    ignore_lists = {".gitignore", ".dvcignore"}
    if taken := [n for n in _PIPELINE if (folder / n).exists() and n not in ignore_lists]:
        raise InputError(f"{folder} already has {', '.join(taken)}; name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    _start_dvc(folder)
    for name in _PIPELINE:
        if (source / name).is_dir():
            shutil.copytree(source / name, folder / name)
            continue
        content = (source / name).read_bytes()
        if name == "dvc.yaml":
            content = content.replace(b"- src\n", b"- code-key.txt\n")
            content = content.replace(b"stages:\n", _CODE_STAGE.encode(), 1)
        with (folder / name).open("ab") as stream:  # the user's own ignore lists are added to
            stream.write(b"\n" * bool(stream.tell()) + content)
    note(f"Wrote the pipeline to {folder}. There, edit params.yaml and run `dvc repro`.")


def _start_dvc(folder: Path) -> None:
    from dvc.repo import Repo
    from dvc.scm import Git

    if (folder / ".dvc").exists():
        return
    if not (folder / ".git").exists():
        Git.init(str(folder.resolve())).close()
    with Repo.init(str(folder)) as repository, repository.config.edit() as config:
        config["core"].update(analytics=False, check_update=False)
