"""The Slurm profile, as Snakemake reads it on clusters with different settings."""

import pytest
from ruamel.yaml import YAML
from snakemake.profiles import ProfileConfigFileParser
from support import REPOSITORY


@pytest.mark.parametrize(
    ("age", "storage", "command"),
    [
        (300, "slurmdbd", "squeue"),
        (150, "slurmdbd", "sacct"),  # the plugin itself turns to sacct only under 120 s
        (150, "none", "squeue"),
        (0, "slurmdbd", "squeue"),  # no job is ever forgotten
    ],
)
def test_jobs_are_requeued_and_followed_by_a_command_that_knows_them(
    monkeypatch, age, storage, command
):
    shown = f"AccountingStorageType   = accounting_storage/{storage}\nMinJobAge  = {age} sec\n"
    monkeypatch.setattr("subprocess.getoutput", {"scontrol show config": shown}.get)
    with (REPOSITORY / "profiles/slurm/config.yaml").open() as stream:
        profile = ProfileConfigFileParser().parse(stream)
    assert profile["slurm-status-command"] == command
    assert str(profile["slurm-requeue"]) == "True"


def test_the_profile_names_only_rules_that_exist_and_leaves_the_cpus_to_them():
    profile = YAML().load(REPOSITORY / "profiles/slurm/config.yaml")
    rules = "".join(file.read_text() for file in REPOSITORY.glob("workflow/rules/*.smk"))
    assert all(f"rule {name}:" in rules for name in profile["set-resources"])
    for resources in [profile["default-resources"], *profile["set-resources"].values()]:
        assert "cpus_per_task" not in resources  # which would override a rule's threads
