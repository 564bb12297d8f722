"""Replacing a stored folder loses nothing of the user's, and a killed writer leaves nothing."""

import os
import stat

import numpy as np
import pytest
from safetensors.numpy import save_file

from sentitree.core.errors import InputError
from sentitree.core.store.files import atomic_file, remove_partials
from sentitree.core.store.folders import Folder, refuse_foreign_files, write_folder

CHANGES = {
    "notes.txt": lambda path: path.write_text("mine"),
    ".hidden": lambda path: path.write_text("mine"),
    "part/notes.txt": lambda path: path.write_text("mine"),
    "empty folder": lambda path: path.mkdir(),
    "link to a folder": lambda path: path.symlink_to(path.parent.parent),
    "broken link": lambda path: path.symlink_to("nowhere"),
    "part/card.html": lambda path: path.write_text("edited"),
}


def write(model, content, meanwhile=lambda: None):
    with write_folder(model, "model") as folder:
        (folder / "part").mkdir()
        (folder / "part/card.html").write_text(content)
        meanwhile()


@pytest.fixture
def model(tmp_path):
    write(tmp_path / "model", "first")
    return tmp_path / "model"


def test_an_untouched_folder_is_replaced(model):
    refuse_foreign_files(model, "model")
    write(model, "second")
    assert Folder(model, "model").file("part/card.html").read_text() == "second"
    assert list(model.parent.iterdir()) == [model]


@pytest.mark.parametrize("name", CHANGES)
def test_what_the_user_adds_or_edits_is_named_and_kept_however_late(model, name):
    with pytest.raises(InputError, match=f"would delete: '{name}'"):
        write(model, "second", lambda: CHANGES[name](model / name))
    assert model / name in model.rglob("*")
    assert (model / "part/card.html").read_text() != "second"
    assert list(model.parent.iterdir()) == [model]
    with pytest.raises(InputError, match=f"would delete: '{name}'"):
        refuse_foreign_files(model, "model")


def test_a_folder_of_empty_folders_is_the_users(tmp_path):
    (tmp_path / "model/to come").mkdir(parents=True)
    with pytest.raises(InputError, match="to come"):
        refuse_foreign_files(tmp_path / "model", "model")


def test_only_a_dead_writers_work_is_cleared_away(tmp_path):
    (dead := tmp_path / ".out.abc.partial").mkdir()
    with atomic_file(tmp_path / "out") as partial:
        assert not dead.exists()
        partial.write_text("whole")
        remove_partials(tmp_path / "out")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["whole"]


@pytest.mark.parametrize("umask", [0o002, 0o022, 0o077])
def test_every_file_follows_the_umask(umask, tmp_path, request):
    before = os.umask(umask)
    request.addfinalizer(lambda: os.umask(before))
    with write_folder(tmp_path / "model", "model") as folder:
        save_file({"a": np.ones(1)}, folder / "weights.safetensors")
        with write_folder(folder / "part", "part") as part:
            save_file({"a": np.ones(1)}, part / "table.safetensors")
    for path in tmp_path.rglob("*"):
        assert stat.S_IMODE(path.stat().st_mode) == (0o777 if path.is_dir() else 0o666) & ~umask
