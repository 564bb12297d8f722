"""The files of a project outside a clone: writing them, and bringing them up to date."""

import re
import shutil
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from sentitree.core.errors import InputError
from sentitree.core.progress import note
from sentitree.core.store.files import atomic_file
from sentitree.experiment import PIPELINE
from sentitree.experiment.pipeline.exporting import remove_note
from sentitree.experiment.stages import TARGETS

# pyproject.toml puts these and the lists below into the wheel, with the rules.
_COPIED = ("params.yaml", "dvc.yaml", "profiles", "workflow/claims", "workflow/presets")
# Files of patterns, each with the lines of earlier releases that have to go. Those would hide the
# weights' pointers from git, and the store from a user's stage that depends on it.
_LISTS = {
    ".gitignore": (b"/results/weights/", b"/workflow/keys/no-weights/"),
    ".dvcignore": (b"/store/", b"/scratch/"),
    ".gitattributes": (),
}
# How each release's dvc.yaml tells its own stages, by their names, from a user's.
_OUR_COMMANDS = {
    "code": "sentitree stage code-key",
    "plan": "sentitree stage (plan|keys)",
    "finish": "sentitree stage finish",
    **{target: f"snakemake {target}" for target in TARGETS},
}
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
    if not (folder / "params.yaml").is_file():
        raise InputError(f"{folder} has no params.yaml; name a pipeline's folder")
    if (folder / "dvc.yaml").exists():
        _refuse_to_forget_weights(folder)
        _renew_stages(folder / "dvc.yaml")
    _add_missing_files(folder)
    _renew_slurm_profile(folder / "profiles/slurm/config.yaml")
    _release_former_outputs(folder)


def _refuse_to_forget_weights(folder: Path) -> None:
    """Where dvc.lock lists weights, it may be the only trace of them, and it is about to change."""
    lock = _load(YAML(), folder / "dvc.lock") if (folder / "dvc.lock").exists() else {}
    outputs = lock.get("stages", {}).get("aggregate", {}).get("outs", ())
    listed = sum(each.get("nfiles", 0) for each in outputs if each["path"] == "results/weights")
    if listed <= 1 or "finish" in _our_stages(_load(YAML(), folder / "dvc.yaml")):
        return  # one file is a note
    if not _holds_listed_weights(folder):
        raise InputError(
            f"{folder / 'dvc.lock'} lists weights that {folder / 'results/weights'} lacks; run "
            "`dvc pull` or `dvc checkout` first. To go on without them, delete dvc.lock"
        )


def _holds_listed_weights(folder: Path) -> bool:
    from dvc.repo import Repo

    with Repo(str(folder)) as repository:
        outputs = [each for each in repository.index.outs if each.def_path == "results/weights"]
        return not any(each.workspace_status() for each in outputs)


def _release_former_outputs(folder: Path) -> None:
    """At its next checkout, DVC would delete the folders that no stage names any more."""
    from dvc.repo import Repo

    with Repo(str(folder)) as repository, repository.state.links as links:
        for name in list(links):
            is_pointed_to = (folder / f"{name}.dvc").exists()
            is_weights = name in ("results/weights", "results/model") and not is_pointed_to
            if is_weights or Path(name).parts[0] == "store":
                del links[name]
    shutil.rmtree(folder / "workflow/keys/no-weights", ignore_errors=True)
    remove_note(folder / "results/weights")


def _renew_stages(path: Path) -> None:
    yaml = YAML()
    ours = yaml.load(PIPELINE / "dvc.yaml")
    theirs = _load(yaml, path)
    stages, replaced = theirs.get("stages") or {}, _our_stages(theirs)
    for name in (name for name in stages if name not in replaced):
        new_name = name
        while new_name in ours["stages"] or (new_name != name and new_name in stages):
            new_name = f"my-{new_name}"
        if new_name != name:
            note(f"Your stage {name} is now {new_name}, since the pipeline has one of that name.")
        ours["stages"][new_name] = stages[name]
    if "code" in replaced:
        path.with_name("code-key.txt").unlink(missing_ok=True)
    ours["vars"] += [each for each in theirs.get("vars", ()) if each not in ours["vars"]]
    ours.update({key: value for key, value in theirs.items() if key not in ("stages", "vars")})
    _save(yaml, ours, path)


def _our_stages(declared: Mapping[str, Any]) -> set[str]:
    return {
        name
        for name, stage in (declared.get("stages") or {}).items()
        if name in _OUR_COMMANDS and re.search(rf"{_OUR_COMMANDS[name]}\b", str(stage.get("cmd")))
    }


def _renew_slurm_profile(path: Path) -> None:
    """Let a job have its rule's threads, and give the encoder's resources to its new rule."""
    if not path.exists():
        return
    yaml = YAML()
    profile = _load(yaml, path)
    by_rule = profile.get("set-resources")
    if not isinstance(by_rule, dict) or "encode_sentences" not in by_rule:
        return
    by_rule["subset_vectors"] = by_rule.pop("encode_sentences")
    defaults = profile.get("default-resources")
    if isinstance(defaults, dict) and defaults.get("cpus_per_task") == 1:
        del defaults["cpus_per_task"]
    _save(yaml, profile, path)
    note(f"{path}: subset_vectors now has the resources of encode_sentences, and its threads.")


def _load(yaml: YAML, path: Path) -> Any:
    try:
        return yaml.load(path) or {}
    except YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None


def _save(yaml: YAML, content: Any, path: Path) -> None:
    yaml.indent(sequence=4, offset=2)
    yaml.width = 1000  # no command is folded
    with atomic_file(path) as partial:
        yaml.dump(content, partial)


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
    for name, dropped in _LISTS.items():  # the user's own are added to
        listed = (folder / name).read_bytes().splitlines() if (folder / name).exists() else []
        listed = [line for line in listed if line not in dropped]
        new = [line for line in (PIPELINE / name).read_bytes().splitlines() if line not in listed]
        with atomic_file(folder / name) as partial:
            partial.write_bytes(b"".join(line + b"\n" for line in [*listed, *new]))


def _start_dvc(folder: Path) -> None:
    from dvc.repo import Repo
    from dvc.scm import Git

    if (folder / ".dvc").exists():
        return
    if not (is_inside := _belongs_to_outer_repository(folder)) and not (folder / ".git").exists():
        Git.init(str(folder.resolve())).close()
    with Repo.init(str(folder), subdir=is_inside) as repository, repository.config.edit() as config:
        config["core"].update(analytics=False, check_update=False)


def _belongs_to_outer_repository(folder: Path) -> bool:
    """Not if that ignores it."""
    from dvc.scm import Git

    folder = folder.resolve()
    top = next((path for path in (folder, *folder.parents) if (path / ".git").exists()), folder)
    if top == folder:
        return False
    with closing(Git(str(top))) as git:
        return not git.is_ignored(str(folder / ".dvc"))
