"""Projects in git, and what real DVC does to them."""

import re

from experiment.project import TINY, Project
from support import invoke

from sentitree.inputs.trees.demo import write_demo_corpus


def on_own_trees(path):
    """From `init`, with one run on the user's tree files."""
    invoke("init", path)
    (path / "params.yaml").write_text(TINY)
    write_demo_corpus(path / "data", 60)
    return Project(path).set(drnn__dropout=[0], drnn__seeds=1)


def repro_with_an_edit(project, at, edit, undo_at="", undo=lambda: None):
    """Edits at the first line that holds `at`, and undoes at the next with `undo_at` or the end.

    Returns the exit status and the output.
    """
    process, lines = project.start("dvc", "repro"), []
    waiting = [(at, edit), (undo_at, undo)]
    for line in process.stdout:
        lines.append(line)
        if waiting and waiting[0][0] and waiting[0][0] in line:
            waiting.pop(0)[1]()
    process.communicate()
    assert len(waiting) < 2, "".join(lines)
    for _, action in waiting:
        action()
    return process.returncode, "".join(lines)


def commit(project):
    project.run("git", "add", "-A")
    project.run("git", "commit", "--allow-empty", "-m", "Run the pipeline")


def stages_run(output):
    return re.findall(r"^Running stage '(\w+)'", output, re.M)


def changes(project):
    return project.run("git", "status", "--porcelain")


def clone_of(project, path):
    project.run("git", "clone", ".", path)
    return Project(path)


def snakemakes_started(output):
    return output.count("Building DAG of jobs")


def exported_key(project):
    """The run that results/model holds, by its weights, or None where it holds none."""
    if not (weights := project / "results/model/weights.safetensors").exists():
        return None
    stored = project.path.glob("store/runs/*/weights.safetensors")
    return next(file.parent.name for file in stored if file.read_bytes() == weights.read_bytes())


def best_in_tables(project):
    return max(project.table("runs"), key=lambda run: float(run["dev_root"]))["run"]
