"""The files of a project outside a clone: writing them, and bringing them up to date."""

import re
import shutil
from pathlib import Path

from ruamel.yaml import YAML, YAMLError

from sentitree.core.errors import InputError
from sentitree.core.store.files import atomic_file
from sentitree.experiment import PIPELINE

# pyproject.toml puts these and the ignore lists into the wheel, with the rules.
_COPIED = ("params.yaml", "dvc.yaml", "profiles", "workflow/claims", "workflow/presets")
_IGNORE_LISTS = (".gitignore", ".dvcignore")
_SNAKEFILE = """\
# The rules are the installed sentitree's, so they are upgraded with it. Add your own below.
from sentitree.experiment import WORKFLOW


include: WORKFLOW


rule default:
    default_target: True
    input:
        rules.all.input,
"""


def create_project(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder")
    if taken := [name for name in ("Snakefile", *_COPIED) if (folder / name).exists()]:
        raise InputError(f"{folder} already has {', '.join(taken)}; name another folder")
    folder.mkdir(parents=True, exist_ok=True)
    _add_missing_files(folder)


def upgrade_project(folder: Path) -> None:
    """Renew the pipeline's DVC stages. The user's own stages, settings and runs stay."""
    from dvc.repo import Repo

    if not (folder / "params.yaml").is_file():
        raise InputError(f"{folder} has no params.yaml; name a pipeline's folder")
    if (folder / "dvc.yaml").exists():
        _renew_stages(folder / "dvc.yaml")
    _add_missing_files(folder)
    # DVC would delete the store at its next checkout, as an output that no stage names any more.
    with Repo(str(folder)) as repository, repository.state.links as links:
        for name in [name for name in links if Path(name).parts[0] == "store"]:
            del links[name]


def _renew_stages(path: Path) -> None:
    yaml = YAML()
    ours = yaml.load(PIPELINE / "dvc.yaml")
    try:
        theirs = yaml.load(path) or {}
    except YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    for name, stage in (theirs.get("stages") or {}).items():
        if "sentitree stage " not in str(stage):
            ours["stages"].setdefault(name, stage)
        elif name == "code":
            path.with_name("code-key.txt").unlink(missing_ok=True)
    ours["vars"] += [each for each in theirs.get("vars", ()) if each not in ours["vars"]]
    ours.update({key: value for key, value in theirs.items() if key not in ("stages", "vars")})
    yaml.indent(sequence=4, offset=2)
    with atomic_file(path) as partial:
        yaml.dump(ours, partial)


def _add_missing_files(folder: Path) -> None:
    _start_dvc(folder)
    if not (folder / "Snakefile").exists():
        (folder / "Snakefile").write_text(_SNAKEFILE, encoding="utf-8")
    for name in (name for name in _COPIED if not (folder / name).exists()):
        if (PIPELINE / name).is_dir():
            shutil.copytree(PIPELINE / name, folder / name)
        else:  # a clone looks for downloads in more places
            content = (PIPELINE / name).read_bytes()
            (folder / name).write_bytes(
                re.sub(rb"folders: \[.*\]", b"folders: [resources]", content)
            )
    for name in _IGNORE_LISTS:  # the user's own are added to
        listed = (folder / name).read_bytes().splitlines() if (folder / name).exists() else []
        new = [line for line in (PIPELINE / name).read_bytes().splitlines() if line not in listed]
        with atomic_file(folder / name) as partial:
            partial.write_bytes(b"".join(line + b"\n" for line in [*listed, *new]))


def _start_dvc(folder: Path) -> None:
    from dvc.repo import Repo
    from dvc.scm import Git

    if (folder / ".dvc").exists():
        return
    if not (folder / ".git").exists():
        Git.init(str(folder.resolve())).close()
    with Repo.init(str(folder)) as repository, repository.config.edit() as config:
        config["core"].update(analytics=False, check_update=False)
