"""Updating, checking, whole files and tested bodies, through both interfaces."""

import ast
import asyncio
import signal
import subprocess
from functools import partial

import pytest

from defscribe.syntax.module import Module
from support import COMMAND, TOP, defscribe, write_files

pytestmark = pytest.mark.usefixtures("model_folder")

STALE = '''\
"""Mine."""


def area(width, height):
    """Multiply,  as I wrote it.

    Args:
        width: My words.
        colour: Gone.

    Returns:
        The area.
    """
    return width * height
'''
DOUBLE = 'def double(x):\n    """Return twice x.\n\n    >>> double(4)\n    8\n    """\n'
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
    assert found.stdout.splitlines() == [
        "m.py:4: the docstring of `area` has `colour`, which is not a parameter",
        "m.py:4: the docstring of `area` lacks `height`",
        "n.py:1: the module has no docstring",
        "n.py:1: `Shape` has no docstring",
        "Coverage 50.0%: 2 of 4 documented, 1 stale",
    ]
    updated = defscribe("doc", "--update", "--write", ".", cwd=tmp_path)
    assert [line for line in updated.stdout.splitlines() if line.startswith("- ")] == [
        "-        colour: Gone."
    ]
    assert "Attributes:\n        sides (int): " in (tmp_path / "n.py").read_text()
    assert defscribe("doc", "--check", ".", cwd=tmp_path).returncode == 0
    assert defscribe("doc", "--update", ".", cwd=tmp_path).stdout == ""


def test_conversion_needs_no_model(tmp_path):
    write_files(tmp_path, {"m.py": STALE.replace(", height", ", colour")})
    done = defscribe(
        "doc", "--update", "--style", "sphinx", "m.py", cwd=tmp_path, DEFSCRIBE_MODEL="/no"
    )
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


def test_run_examples_tells_how_each_body_fared(tmp_path):
    impossible = DOUBLE.replace("double", "odd").replace("8", "'never'")
    write_files(
        tmp_path, {"m.py": f'{DOUBLE}{impossible}def half(x):\n    """Return half of x."""\n'}
    )
    done = defscribe("body", "--run-examples", "m.py", cwd=tmp_path)
    for verdict in ("`double` passed", "`odd` failed", "`half` could not be tested"):
        assert verdict in done.stderr


async def test_a_stale_docstring_is_marked_until_its_quick_fix(editor, uri):
    editor.open(uri, STALE)
    [mark] = await diagnostics(editor, 1)
    assert (mark["severity"], mark["range"]["start"]) == (4, {"line": 3, "character": 4})
    assert await editor.act(uri, mark["range"]["start"], "quickfix")
    kept = [line for line in editor.texts[uri].splitlines(True) if "height: " not in line]
    assert "".join(kept) == STALE.replace("        colour: Gone.\n", "")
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
    assert await editor.request(
        "workspace/executeCommand", {"command": "defscribe.documentWorkspace"}
    )
    assert undocumented(editor.texts[(tmp_path / "closed.py").as_uri()]) == []
    assert (tmp_path / "done.py").as_uri() not in editor.texts


@pytest.mark.parametrize(
    ("trusted", "message"), [(True, "passed its examples"), (False, "not trusted")]
)
async def test_examples_run_only_in_a_trusted_workspace(start, uri, trusted, message):
    editor = await start(options={"trusted": trusted})
    editor.open(uri, DOUBLE)
    assert await editor.act(uri, TOP, "refactor.rewrite.body.tested") is trusted
    assert message in editor.sent("window/showMessage")[-1]["message"]


async def test_a_function_from_a_comment(editor, uri):
    editor.open(uri, "# Return the largest number in a list\n")
    assert await editor.act(uri, TOP, "refactor.rewrite.function")
    assert editor.texts[uri].startswith("# Return the largest number in a list\ndef ")
    exec(editor.texts[uri], scope := {})
    assert scope[Module(editor.texts[uri]).functions[0].name]([3, 9, 4]) == 9
