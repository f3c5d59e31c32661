import pytest

from lmcore.commands.handouts.output import write_files
from lmcore.errors import InputError


def list_paths(directory):
    paths = [path.relative_to(directory).as_posix() for path in directory.rglob("[!.]*")]
    return sorted(paths)


def test_write_files_deletes_only_unedited_files_of_the_previous_build(tmp_path):
    names = ["kept.html", "edited.html", "week 2/removed.html", "week 3/removed.html"]
    write_files(tmp_path, dict.fromkeys(names, b"first"), force=False)
    (tmp_path / "edited.html").write_text("my edit")
    (tmp_path / "week 3/mine.html").write_text("first")
    (message,) = write_files(tmp_path, {"kept.html": b"second"}, force=True)
    assert list_paths(tmp_path) == ["edited.html", "kept.html", "week 3", "week 3/mine.html"]
    assert (tmp_path / "kept.html").read_text() == "second" and "edited.html" in message


def test_write_files_writes_nothing_without_force_if_a_file_exists(tmp_path):
    (tmp_path / "b.html").write_text("mine")
    with pytest.raises(InputError, match="b.html exists already.*--force"):
        write_files(tmp_path, {"a.html": b"a", "b.html": b"b"}, force=False)
    assert list_paths(tmp_path) == ["b.html"] and (tmp_path / "b.html").read_text() == "mine"


def test_write_files_never_replaces_an_edited_notebook(tmp_path):
    for contents in (b"first", b"second"):
        write_files(tmp_path, {"a.ipynb": contents}, force=True)
    (tmp_path / "a.ipynb").write_text("my answers")
    with pytest.raises(InputError, match="has been edited"):
        write_files(tmp_path, {"a.ipynb": b"third"}, force=True)
    assert (tmp_path / "a.ipynb").read_text() == "my answers"


def test_write_files_deletes_stale_pages_of_version_0_2_0(tmp_path):
    links = '<p><a href="week%201.html">1</a></p><p><a href="mine.html">Mine</a></p>'
    (tmp_path / "index.html").write_text(links)
    (tmp_path / "week 1.html").write_text('<nav><a href="index.html">All lessons</a></nav>')
    (tmp_path / "mine.html").write_text("mine")
    write_files(tmp_path, {"index.html": b"new"}, force=True)
    assert list_paths(tmp_path) == ["index.html", "mine.html"]
