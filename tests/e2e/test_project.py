"""Updating, checking, whole files and tested bodies, through both interfaces."""

import ast
import asyncio
import signal
import subprocess
from functools import partial

import pytest

from defscribe.syntax.module import Module
from support import COMMAND, TOP, defscribe, messages, write_files

pytestmark = pytest.mark.usefixtures("model_folder")

STALE = '''\
"""Mine."""


def area(width, height):
    """Multiply,  as I wrote it.

    Args:
        width: My words.
        height: Also mine.
        colour: Gone.

    Returns:
        The area.
    """
    return width * height
'''
FETCH = '''\
"""Mine."""


def fetch(url):
    """Fetch it.

    Args:
        url: My words.
    """
    get(url)
'''
RENAMED = FETCH.replace("(url)", "(address)")
PREVIEWING = {"workspace": {"workspaceEdit": {"changeAnnotationSupport": {}}}}


def undocumented(text):
    return [each.name for each in Module(text).definitions if not each.is_documented]


async def diagnostics(editor, count):
    async with asyncio.timeout(30):
        while len(editor.sent("textDocument/publishDiagnostics")) < count:
            await asyncio.sleep(0.02)
    return editor.sent("textDocument/publishDiagnostics")[-1]["diagnostics"]


def test_check_needs_no_model_and_update_satisfies_it(tmp_path):
    write_files(tmp_path, {"m.py": STALE, "n.py": "class Shape:\n    sides: int\n"})
    found = defscribe("doc", "--check", ".", cwd=tmp_path, DEFSCRIBE_MODEL="/no/model")
    assert found.returncode == 1
    assert [line for line in found.stdout.splitlines() if line[0] != " "] == [
        "m.py:10: the docstring of `area` has `colour`, which is not a parameter"
        " [unknown-parameter]",
        "n.py:1: the module has no docstring [missing-docstring]",
        "n.py:1: `Shape` has no docstring [missing-docstring]",
        "Coverage 50.0%: 2 of 4 documented, 1 stale",
    ]
    updated = defscribe("doc", "--update", "--write", ".", cwd=tmp_path)
    assert [line for line in updated.stdout.splitlines() if line.startswith("- ")] == [
        "-        colour: Gone."
    ]
    assert '"colour: Gone."' in updated.stderr
    assert "Attributes:\n        sides (int): " in (tmp_path / "n.py").read_text()
    assert defscribe("doc", "--check", ".", cwd=tmp_path).returncode == 0
    assert defscribe("doc", "--update", ".", cwd=tmp_path).stdout == ""


def test_conversion_needs_no_model(tmp_path):
    write_files(tmp_path, {"m.py": STALE, "n.py": "def bare(): pass\n"})
    done = defscribe(
        "doc", "--convert", "--style", "sphinx", ".", cwd=tmp_path, DEFSCRIBE_MODEL="/no"
    )
    assert "+    :param colour: Gone." in done.stdout
    assert "n.py" not in done.stdout
    assert (done.returncode, "+    :param width: My words." in done.stdout) == (0, True)


def test_ctrl_c_keeps_finished_files_and_the_next_run_goes_on(tmp_path):
    long = "".join(f"def times_{n}(): return {n}\n" for n in range(60))
    write_files(tmp_path, {"a.py": "def one(): return 1\n", "b.py": long})
    command = [COMMAND, "doc", "--write", "."]
    # A shell's background job inherits an ignored SIGINT.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, preexec_fn=heed
    ) as process:
        assert process.stdout.readline() == b"--- a/a.py\n"
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert (tmp_path / "b.py").read_text() == long
    second = defscribe("doc", "--write", ".", cwd=tmp_path)
    assert "a.py" not in second.stdout
    assert [undocumented(path.read_text()) for path in tmp_path.iterdir()] == [[], []]


async def test_a_stale_docstring_is_marked_until_its_quick_fix(editor, uri):
    editor.open(uri, STALE)
    [mark] = await diagnostics(editor, 1)
    assert (mark["severity"], mark["range"]["start"]) == (4, {"line": 9, "character": 8})
    assert await editor.act(uri, mark["range"]["start"], "quickfix")
    assert editor.texts[uri] == STALE.replace("        colour: Gone.\n", "")
    assert '"colour: Gone."' in messages(editor)
    assert await diagnostics(editor, 2) == []


async def test_a_file_and_a_workspace_are_documented_for_preview(start, tmp_path, uri):
    editor = await start(capabilities=PREVIEWING)
    editor.open(uri, "class Box:\n    def size(self): return 1\n")
    assert await editor.act(uri, TOP, "source.docstrings")
    assert undocumented(editor.texts[uri]) == []
    assert ast.get_docstring(ast.parse(editor.texts[uri]))
    assert "3 of 3, 0:00 left" in [each.get("message") for each in editor.progress("Documenting")]
    [note] = editor.sent("workspace/applyEdit")[0]["edit"]["changeAnnotations"].values()
    assert note["needsConfirmation"]

    write_files(tmp_path, {"closed.py": "def one(): return 1\n", "done.py": STALE})
    left_out = {"made.py": "def two(): pass\n", "tests/helpers.py": "def three(): pass\n"}
    write_files(tmp_path, left_out | {"pyproject.toml": "tool.defscribe.exclude = ['made.py']"})
    assert await editor.request(
        "workspace/executeCommand", {"command": "defscribe.documentWorkspace"}
    )
    assert undocumented(editor.texts[(tmp_path / "closed.py").as_uri()]) == []
    for name in ("done.py", *left_out):
        assert (tmp_path / name).as_uri() not in editor.texts


def test_git_shows_a_rename(tmp_path):
    path = write_files(tmp_path, {"m.py": RENAMED}) / "m.py"
    unsure = defscribe("doc", "--update", "--write", ".", cwd=tmp_path)
    assert (unsure.returncode, path.read_text()) == (0, RENAMED)
    assert "`url` may have become `address`" in unsure.stderr

    path.write_text(FETCH)
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@a.invalid commit -qm a"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    path.write_text(RENAMED)
    defscribe("doc", "--update", "--write", ".", cwd=tmp_path)
    assert path.read_text() == FETCH.replace("url", "address")


async def test_the_editors_earlier_versions_show_a_rename(editor, uri):
    editor.open(uri, FETCH)
    for _ in range(2):
        start = editor.texts[uri].index("(url)") + 1
        editor.replace(uri, start, start + 3, "address")
    assert await editor.act(uri, {"line": 3, "character": 4}, "refactor.rewrite.docstring")
    assert editor.texts[uri] == FETCH.replace("url", "address")


@pytest.mark.parametrize(("choice", "keeps_words"), [(0, True), (1, False)])
async def test_without_evidence_the_editor_offers_both(editor, uri, choice, keeps_words):
    editor.open(uri, RENAMED)
    position = {"line": 3, "character": 4}
    assert not await editor.act(uri, position, "refactor.rewrite.docstring")
    assert "`url` may have become `address`" in messages(editor)
    fixes = await editor.actions(uri, position, ["quickfix"])
    assert [fix["title"].split()[0] for fix in fixes] == ["Rename", "Replace"]
    assert await editor.request("workspace/executeCommand", fixes[choice]["command"])
    assert "address: " in editor.texts[uri]
    assert ("My words." in editor.texts[uri], "url" in editor.texts[uri]) == (keeps_words, False)
