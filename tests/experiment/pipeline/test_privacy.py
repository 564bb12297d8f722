"""What git or DVC would share of a study on the user's own table."""

from planted import leaks_under, write_planted_table


def test_only_a_folder_that_git_ignores_quotes_the_rows(project):
    write_planted_table(project / "reviews.csv")
    project.set(data={"train": "reviews.csv"}, analyses={"queries": ["is fine"]})
    project.set(parser={"trees": "data/train.txt", "width": 4, "epochs": 1})
    project.set(drnn__dropout=[0], drnn__seeds=1, baselines={"models": ["binb"]})
    project.set(linear={"sweeps": [{"model": "h1L", "width": 3, "epochs": 1}]}).build()
    project.run("git", "init")
    project.run("sentitree", "stage", "keys")
    project.run("sentitree", "stage", "finish")

    (project / ".gitignore").write_text("")  # that of an older project knows nothing of private/
    listed = project.run("git", "ls-files", "--others", "--exclude-standard", "results", "workflow")
    shared = [project / name for name in listed.splitlines()]
    assert {"model", "weights", "records", "tables"} <= {
        file.relative_to(project.path).parts[1] for file in shared
    }
    assert leaks_under(*shared) == {}
    assert leaks_under(project / "results/private")
