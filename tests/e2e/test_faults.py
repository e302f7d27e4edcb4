"""Each fault ends in recovery or in one clear message, with nothing lost and nothing left."""

import asyncio
import os
import resource
import signal
import subprocess
import sys

import psutil
import pytest

from defscribe.syntax.module import MAX_CHARACTERS
from support import AREA, COMMAND, TOP, defscribe, messages, until, write_files

pytestmark = pytest.mark.usefixtures("model_folder")

GOOGLE = 'def f(a):\n    """Do it.\n\n    Args:\n        a: One.\n    """\n'
CONVERT = ["doc", "--update", "--style", "numpy", "--write", "m.py::f"]
MANY = {f"m{n}.py": "".join(f"def f{n}_{k}(): pass\n" for k in range(100)) for n in range(20)}


def limited(kind, most, *arguments, **options):
    def limit():
        resource.setrlimit(kind, (most, most))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    return subprocess.run(
        [COMMAND, *arguments], preexec_fn=limit, capture_output=True, text=True, **options
    )


def is_one_message(done, words):
    return done.returncode == 2 and words in done.stderr and len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_killed_while_writing(tmp_path, how):
    write_files(tmp_path, {"m.py": GOOGLE})
    program = (
        f"import os, sys\nos.fsync = lambda _: os.kill(os.getpid(), {how:d})\n"
        "from defscribe.cli.main import main\nsys.exit(main())"
    )
    assert subprocess.run([sys.executable, "-c", program, *CONVERT], cwd=tmp_path).returncode
    assert (tmp_path / "m.py").read_text() == GOOGLE
    leftovers = [path for path in tmp_path.iterdir() if path.name != "m.py"]
    assert len(leftovers) == (1 if how == signal.SIGKILL else 0)
    assert defscribe(*CONVERT, cwd=tmp_path).returncode == 0
    assert ["Parameters" in path.read_text() for path in tmp_path.iterdir()] == [True]


def test_a_full_disk_while_writing(tmp_path):
    write_files(tmp_path, {"m.py": GOOGLE})
    done = limited(resource.RLIMIT_FSIZE, len(GOOGLE), *CONVERT, "--no-index", cwd=tmp_path)
    assert is_one_message(done, "m.py: File too large")
    assert [path.read_text() for path in tmp_path.iterdir()] == [GOOGLE]


def test_a_full_disk_while_indexing(tmp_path):
    write_files(tmp_path, MANY)
    done = limited(resource.RLIMIT_FSIZE, 200_000, "search", "f7_7", cwd=tmp_path)
    assert is_one_message(done, "the index cannot be used")
    assert "f7_7" in defscribe("search", "f7_7", cwd=tmp_path).stdout


def test_killed_while_indexing(tmp_path):
    write_files(tmp_path, MANY)
    with subprocess.Popen([COMMAND, "index"], cwd=tmp_path, stderr=subprocess.PIPE) as process:
        assert any(b"50%" in line for line in process.stderr)
        process.kill()
    assert "f19_7" in defscribe("search", "f19_7", cwd=tmp_path).stdout


@pytest.mark.parametrize("how", ["the editor dies", "the server is killed"])
async def test_no_process_is_left_behind(start, tmp_path, how):
    write_files(tmp_path, MANY)
    editor = await start()
    await until(lambda: editor.progress("Indexing"))
    [worker] = psutil.Process(editor.process.pid).children()
    if how == "the editor dies":
        editor.process.stdin.close()
    else:
        editor.process.kill()
    await asyncio.wait_for(editor.process.wait(), 30)

    def is_gone():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    await until(is_gone)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x = 1\n" * (MAX_CHARACTERS // 6 + 1), "5,000,000"),
        ("".join(" " * n + "if x:\n" for n in range(2000)), "nested more than 100 deep"),
        (f"def f({', '.join(f'p{n}' for n in range(9000))}): pass\n", "more than 300 entries"),
    ],
    ids=["size", "nesting", "entries"],
)
async def test_input_past_a_limit_is_refused(editor, uri, tmp_path, text, words):
    write_files(tmp_path, {"m.py": text})
    target = "m.py::f" if text.startswith("def") else "m.py"
    done = limited(resource.RLIMIT_DATA, 2**31, "doc", "--no-index", target, cwd=tmp_path)
    assert (done.returncode, words in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    editor.open(uri, text)
    params = {"command": "defscribe.writeDocstring", "arguments": [{"uri": uri, "position": TOP}]}
    assert await editor.request("workspace/executeCommand", params) is False
    assert words in messages(editor)


@pytest.mark.parametrize("name", [".gitignore", "setup.cfg", "pyproject.toml", "m.py"])
def test_a_file_that_never_ends_is_not_read(tmp_path, name):
    write_files(tmp_path, {"a.py": GOOGLE, "tox.ini": ""})
    os.mkfifo(tmp_path / name)
    done = subprocess.run([COMMAND, "doc", "--check", "."], cwd=tmp_path, timeout=60)
    assert done.returncode == 1


@pytest.mark.parametrize(
    "uri",
    [
        "file:///c%3A/Users/Zo%C3%AB/my%20code/a.py",
        "file:///C:/a.py",
        "file:///no/such/100%25%20%23folder/a.py",
        "vscode-notebook-cell:/c%3A/n.ipynb#W0sZmlsZQ%3D%3D",
    ],
)
async def test_a_uri_comes_back_as_it_was_sent(editor, uri):
    editor.open(uri, AREA)
    assert await editor.act(uri, TOP, "refactor.rewrite.docstring")
    assert '"""' in editor.texts[uri]
    assert not messages(editor)
