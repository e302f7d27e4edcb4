import os
import resource

import pytest

from defscribe.errors import DefscribeError
from defscribe.python_file import PythonFile
from defscribe.workspace import python_files


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.py").write_bytes(b"x = 1\n")
    return tmp_path / "a.py"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_writing_keeps_links_and_permissions(path, link):
    path.chmod(0o751)
    link(path, other := path.with_name("b.py"))
    PythonFile(other).write("y\n")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("y\n", 0o751)
    assert sorted(path.parent.iterdir()) == [path, other]


def test_a_file_that_changed_meanwhile_is_kept(path):
    file = PythonFile(path)
    path.write_text("theirs\n")
    with pytest.raises(DefscribeError, match="changed meanwhile"):
        file.write("ours\n")
    assert [each.read_text() for each in path.parent.iterdir()] == ["theirs\n"]


def test_a_linked_file_gets_its_bytes_back_if_the_disk_fills(path, monkeypatch):
    os.link(path, path.with_name("b.py"))
    file, limits = PythonFile(path), resource.getrlimit(resource.RLIMIT_FSIZE)
    monkeypatch.setattr(
        os, "fsync", lambda _: resource.setrlimit(resource.RLIMIT_FSIZE, (9, limits[1]))
    )
    try:
        with pytest.raises(OSError, match="too large"):
            file.write("a much longer text\n")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [each.read_text() for each in path.parent.iterdir()] == ["x = 1\n"] * 2


def test_a_read_only_file_is_kept(path):
    path.chmod(0o444)
    with pytest.raises(DefscribeError, match="read-only"):
        PythonFile(path).write("ours\n")


@pytest.mark.parametrize(
    "data", [b"\n\n\nx = '\xe9'", "x = 1".encode("utf-16"), b"x\0", b"# coding: nope\n"]
)
def test_what_python_cannot_read_is_refused(path, data):
    path.write_bytes(data)
    with pytest.raises(DefscribeError, match="save it as UTF-8"):
        PythonFile(path)


def test_only_the_projects_own_files_are_found(tmp_path):
    kept = ["src/a.py", "src/keep_gen.py", "src/sub/b.py"]
    others = [
        "src/x_gen.py",
        "src/build/c.py",
        "src/env/d.py",
        "src/env/pyvenv.cfg",
        "src/.tox/e.py",
    ]
    for name in [*kept, *others, ".git/HEAD", "src/notes.txt"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / ".gitignore").write_text("*_gen.py\nbuild/\n")
    (tmp_path / "src/.gitignore").write_text("!keep_gen.py\n")
    (tmp_path / "src/loop").symlink_to(tmp_path)
    assert list(python_files(tmp_path / "src")) == [tmp_path / name for name in kept]
    assert list(python_files(tmp_path / "src/build")) == [tmp_path / "src/build/c.py"]
