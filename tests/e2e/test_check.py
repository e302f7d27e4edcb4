"""The check, skeletons and the interactive mode, through both interfaces."""

import ast
import json
import os
import pty
import subprocess
import sys

import pytest

from support import AREA, COMMAND, TOP, defscribe, until, write_files

BARE = '"""Mine."""\n\n\n' + AREA
WRONG = '''\
"""Mine."""


def wait(seconds: int, tries=2):
    """Wait.

    Args:
        tries: My words. Defaults to 3.
        seconds (str): Also mine.
    """
    sleep(seconds * tries)
'''
RIGHT = WRONG.replace(
    "tries: My words. Defaults to 3.\n        seconds (str): Also mine.",
    "seconds (int): Also mine.\n        tries: My words. Defaults to 2.",
)
NO_MODEL = {"DEFSCRIBE_MODEL": "/no/model"}


def found(folder, *arguments):
    """Return the exit status, and each finding's file and rule."""
    done = defscribe("doc", "--check", "--output-format", "json", *arguments, cwd=folder)
    return done.returncode, [(each["path"], each["rule"]) for each in json.loads(done.stdout)]


def commit(folder):
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@a.invalid commit -qm a"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)


def answered(folder, answers, *arguments, **environment):
    command = [COMMAND, "doc", "--interactive", "--write", "--no-index", *arguments]
    options = {"cwd": folder, "env": os.environ | environment, "capture_output": True}
    return subprocess.run(command, input=answers, text=True, check=True, **options)


def test_each_format(tmp_path):
    write_files(tmp_path, {"a, b.py": WRONG})
    out = {
        name: defscribe(
            "doc", "--check", "--select=wrong-type", "--output-format", name, tmp_path, cwd=tmp_path
        ).stdout
        for name in ("text", "json", "github", "sarif")
    }
    message = "the docstring of `wait` gives `seconds` the type `str`, but it is annotated `int`"
    assert out["text"].splitlines()[:4] == [
        f"a, b.py:9: {message} [wrong-type]",
        "     9 |         seconds (str): Also mine.",
        "       |                  ^^^",
        "       hint: change the type to `int`; `--fix` does that",
    ]
    assert json.loads(out["json"]) == [
        {"path": "a, b.py", "line": 9, "rule": "wrong-type", "message": message}
    ]
    place = "file=a%2C b.py,line=9,col=18,title=defscribe (wrong-type)"
    assert out["github"].startswith(f"::error {place}::{message}\n")
    [result] = json.loads(out["sarif"])["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2C%20b.py"},
        "region": {"startLine": 9, "startColumn": 18, "endColumn": 21},
    }


@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_a_terminal_gets_colour(tmp_path, no_color, has_colour):
    write_files(tmp_path, {"m.py": BARE})
    ours, theirs = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([COMMAND, "doc", "--check", "."], cwd=tmp_path, stdout=theirs, env=environment)
    assert (b"\x1b[" in os.read(ours, 4096)) == has_colour
    os.close(ours)
    os.close(theirs)


def test_fix_needs_no_model_and_keeps_the_files_bytes(tmp_path):
    path = tmp_path / "m.py"
    path.write_text(WRONG, "utf-8-sig", newline="\r\n")
    done = defscribe("doc", "--check", "--fix", ".", cwd=tmp_path, **NO_MODEL)
    assert path.read_bytes() == RIGHT.replace("\n", "\r\n").encode("utf-8-sig")
    assert (done.returncode, done.stderr.count("fixed: ")) == (0, 3)
    assert "+        seconds (int): Also mine." in done.stdout


def test_fix_renames_only_what_git_shows(tmp_path):
    path = write_files(tmp_path, {"m.py": RIGHT}) / "m.py"
    renamed = RIGHT.replace("(seconds", "(delay")
    path.write_text(renamed)
    assert found(tmp_path, "--fix", ".") == (1, [("m.py", "renamed-parameter")])
    path.write_text(RIGHT)
    commit(tmp_path)
    path.write_text(renamed)
    assert found(tmp_path, "--fix", ".") == (0, [])
    assert path.read_text() == RIGHT.replace("seconds", "delay")


def test_a_projects_options_and_the_flags(tmp_path):
    table = """
        [tool.defscribe]
        ignore = ["parameter-order", "wrong-default"]
        exclude = ["gen"]
        per-file-ignores = { "tools/**/*.py" = ["missing-docstring"] }
        [tool.ruff]
        extend-exclude = ["*_pb2.py"]
    """
    files = dict.fromkeys(["a.py", "gen/b.py", "tools/c.py", "d_pb2.py", "tests/e.py"], BARE)
    write_files(tmp_path, files | {"pyproject.toml": table, "w.py": WRONG})
    missing, wrong = ("a.py", "missing-docstring"), ("w.py", "wrong-type")
    assert found(tmp_path, ".") == (1, [missing, wrong])
    assert found(tmp_path, ".", "--select", "wrong-default") == (1, [("w.py", "wrong-default")])
    assert found(tmp_path, ".", "--ignore", "wrong-type", "--exclude", "a.py") == (0, [])
    assert found(tmp_path, ".", "--per-file-ignores", "w.py:ALL") == (1, [missing])
    assert found(tmp_path, "gen") == (1, [("gen/b.py", "missing-docstring")])
    assert found(tmp_path, "--force-exclude", "gen/b.py", "tests/e.py") == (0, [])
    done = defscribe("doc", "--skeleton", "--no-index", ".", cwd=tmp_path, **NO_MODEL)
    changed = [line for line in done.stdout.splitlines() if line.startswith("+++")]
    assert (changed, "no setting" in done.stderr) == (["+++ b/a.py", "+++ b/tools/c.py"], False)


def test_fail_under_allows_missing_docstrings_but_no_wrong_ones(tmp_path):
    write_files(tmp_path, {"m.py": BARE, "pyproject.toml": "tool.defscribe.fail-under = 50"})
    assert found(tmp_path, ".")[0] == 0
    assert found(tmp_path, ".", "--fail-under", "50.1")[0] == 1
    write_files(tmp_path, {"w.py": WRONG})
    assert found(tmp_path, ".")[0] == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--check empty", "no Python file"),
        ("--check . --exclude *.py", "is excluded"),
        ("--check . --select wrong-typo", "did you mean `wrong-type`"),
        ("--check . --fail-under 101", "from 0 to 100"),
        ("--check . --since HEAD", "no commit `HEAD`"),
        ("--check . --write", "does not go with --write"),
        (". --fail-under 0", "needs --check"),
    ],
)
def test_errors(tmp_path, arguments, words):
    write_files(tmp_path, {"m.py": BARE, "empty/notes.txt": ""})
    ceiling = {"GIT_CEILING_DIRECTORIES": tmp_path.parent}
    done = defscribe("doc", *arguments.split(), cwd=tmp_path, **ceiling)
    assert (done.returncode, words in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_since_limits_checking_and_writing_to_what_changed(tmp_path):
    old = "class Box:\n    def kept(self): pass\n    def changed(self): pass\n"
    path = write_files(tmp_path, {"m.py": old, "w.py": WRONG}) / "m.py"
    commit(tmp_path)
    assert found(tmp_path, ".", "--since", "HEAD") == (0, [])
    path.write_text(
        "import os\n" + old.replace("changed(self)", "changed(self, a)"), newline="\r\n"
    )
    write_files(tmp_path, {"new.py": AREA})
    due = [(name, "missing-docstring") for name in ("m.py", "new.py", "new.py")]
    assert found(tmp_path, ".", "--since", "HEAD") == (1, due)
    defscribe("doc", ".", "--since=HEAD", "--update", "--skeleton", "--write", cwd=tmp_path)
    assert (path.read_text().count('"""TODO.'), (tmp_path / "w.py").read_text()) == (1, WRONG)
    assert found(tmp_path, ".", "--since", "HEAD") == (0, [])


def test_a_base_in_another_package_tells_of_methods_and_parameters(tmp_path):
    root = (
        '"""M."""\nclass Root:\n    """Args:\n        a: A.\n    """\n    def run(self): "Run."\n'
    )
    middle = '"""M."""\nfrom .root import Root\nclass Middle(Root): "M."\n'
    child = (
        '"""M."""\nfrom lib.middle import Middle\nclass Child(Middle):\n    """C.\n\n    Args:\n'
        '        b: B.\n    """\n    def __init__(self, a, b): ...\n    def run(self): ...\n'
    )
    files = {"one/lib/root.py": root, "one/lib/middle.py": middle, "two/app/child.py": child}
    write_files(tmp_path, files | {"one/lib/__init__.py": "", "two/app/__init__.py": ""})
    assert found(tmp_path, "two") == (0, [])


def test_a_skeleton_needs_no_model(tmp_path):
    path = write_files(tmp_path, {"m.py": AREA}) / "m.py"
    assert defscribe("doc", "--skeleton", "--write", ".", cwd=tmp_path, **NO_MODEL).returncode == 0
    tree = ast.parse(path.read_text())
    assert (ast.get_docstring(tree), ast.get_docstring(tree.body[1])) == (
        "TODO.",
        "TODO.\n\nArgs:\n    width: TODO.\n    height: TODO.\n\nReturns:\n    TODO.",
    )


def test_interactive_accept_skip_edit_and_quit(tmp_path):
    text = '"""M."""\n' + "".join(f"def f{n}(): pass\n" for n in range(7))
    # The first edit breaks the quotes, and the second finds that draft and mends it.
    program = (
        "import pathlib, sys\npath = pathlib.Path(sys.argv[1])\ntext = path.read_text()\n"
        "path.write_text(text.strip() + '\"' if 'Mine' in text else '\"Mine.')\n"
    )
    path = write_files(tmp_path, {"m.py": text, "editor.txt": program}) / "m.py"
    editor = f'"{sys.executable}" editor.txt'
    done = answered(tmp_path, "a\nwhat\ns\ne\ne\na\nq\na\n", "--skeleton", ".", VISUAL=editor)
    docstrings = [ast.get_docstring(each) for each in ast.parse(path.read_text()).body[1:]]
    assert docstrings == ["TODO.", None, "Mine.", None, None, None, None]
    assert "must be one string" in done.stderr


@pytest.mark.usefixtures("model_folder")
def test_interactive_write_again(tmp_path):
    path = write_files(tmp_path, {"m.py": BARE}) / "m.py"
    done = answered(tmp_path, "w\na\n", ".")
    *_, last = proposals = done.stderr.split("--- a/m.py")[1:]
    assert len(proposals) == 2
    assert ast.get_docstring(ast.parse(path.read_text()).body[1]).split("\n")[0] in last


async def marks(editor, uri, text):
    editor.open(uri, text)
    await until(lambda: editor.sent("textDocument/publishDiagnostics"))
    return editor.sent("textDocument/publishDiagnostics")[-1]["diagnostics"]


async def test_the_editor_marks_each_entry_and_fixes_one_or_all(editor, uri):
    shown = await marks(editor, uri, WRONG)
    assert [(each["code"], *each["range"]["start"].values()) for each in shown] == [
        ("wrong-default", 7, 37),
        ("parameter-order", 8, 8),
        ("wrong-type", 8, 17),
    ]
    assert await editor.act(uri, shown[0]["range"]["start"], "quickfix")
    assert editor.texts[uri] == WRONG.replace("to 3", "to 2")
    assert await editor.act(uri, TOP, "source.fixAll.defscribe")
    assert editor.texts[uri] == RIGHT
    assert await editor.actions(uri, TOP, ["source.fixAll"]) == []


async def test_the_editor_follows_the_projects_rules_and_offers_to_ignore(editor, uri, tmp_path):
    write_files(tmp_path, {"pyproject.toml": 'tool.defscribe.select = ["wrong-type"]'})
    [mark] = await marks(editor, uri, WRONG)
    place = {"textDocument": {"uri": uri}, "range": mark["range"]}
    asked = place | {"context": {"diagnostics": [mark]}}
    actions = await editor.request("textDocument/codeAction", asked)
    fix, ignore = [each for each in actions if each["kind"] == "quickfix"]
    assert fix["title"] == "Change the type to `int`"
    assert await editor.request("workspace/executeCommand", ignore["command"])
    assert editor.texts[uri] == WRONG.replace("=2):", "=2):  # defscribe: ignore[wrong-type]")


async def test_a_skeleton_is_plain_text_for_an_editor_without_snippets(editor, uri):
    editor.open(uri, AREA)
    assert await editor.act(uri, TOP, "refactor.rewrite.skeleton")
    assert "        width: TODO.\n" in editor.texts[uri]


async def test_a_skeleton_is_a_snippet(start, uri):
    editor = await start(
        capabilities={"workspace": {"workspaceEdit": {"snippetEditSupport": True}}}
    )
    edits = []
    editor.apply = lambda uri, sent: edits.extend(sent)
    editor.open(uri, "def f(a='$'):\n    pass\n")
    assert await editor.act(uri, TOP, "refactor.rewrite.skeleton")
    [edit] = edits
    assert edit["range"]["start"] == TOP
    assert edit["snippet"]["value"] == (
        "def f(a='\\$'):\n"
        '    """${1:TODO}.\n\n    Args:\n        a: ${2:TODO}. Defaults to \'\\$\'.\n    """'
    )
