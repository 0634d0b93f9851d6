from pathlib import Path

import pytest

from freedive import InputError
from freedive.storage import atomic_file, atomic_folder, refuse_overwrite


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_failed_write_leaves_the_file(write, tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_file(write("a", "old")) as scratch:
        scratch.write_text("new")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"a": "old"}


def test_a_failed_write_leaves_no_new_folder(tmp_path):
    with pytest.raises(InputError), atomic_folder(tmp_path / "x" / "y", ["a"]):
        raise InputError
    assert contents(tmp_path) == {}


def test_a_private_file_stays_private(write):
    path = write("a", "old")
    path.chmod(0o600)
    with atomic_file(path) as scratch:
        scratch.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_folder_drops_its_stale_files_and_keeps_the_users(write, tmp_path):
    write("a", "old"), write("b", "old"), write("notes", "mine")
    with atomic_folder(tmp_path, ["a", "b"]) as scratch:
        (scratch / "a").write_text("new")
    assert contents(tmp_path) == {"a": "new", "notes": "mine"}


@pytest.mark.parametrize("failing", range(4))
def test_a_failed_move_puts_everything_back(write, tmp_path, monkeypatch, failing):
    write("a", "old"), write("b", "old")
    replace, calls = Path.replace, iter(range(100))

    def flaky(source, target):
        assert len({p.read_text() for p in tmp_path.iterdir() if p.is_file()}) <= 1
        if next(calls) == failing:
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", flaky)
    with pytest.raises(PermissionError), atomic_folder(tmp_path, ["a", "b"]) as scratch:
        (scratch / "a").write_text("new")
        (scratch / "b").write_text("new")
    assert contents(tmp_path) == {"a": "old", "b": "old"}


def test_an_input_is_known_through_a_link(write, tmp_path):
    (tmp_path / "link").symlink_to(write("a", "old"))
    with pytest.raises(InputError, match="both an input and an output"):
        refuse_overwrite([tmp_path / "link"], [tmp_path / "a"])
