"""Bodies from the real model, through both interfaces."""

import pytest

from defscribe.syntax.module import Module
from support import TOP, defscribe, write_files

pytestmark = pytest.mark.usefixtures("model_folder")

DOUBLE = 'def double(x):\n    """Return twice x.\n\n    >>> double(4)\n    8\n    """\n'
IMPOSSIBLE = DOUBLE.replace("double", "odd").replace("8", "8\n    >>> odd(4)\n    'never'")
ACCOUNT = "class Account:\n    def __init__(self):\n        self.balance = 0\n\n"
WARNING, INFO = 2, 3


def stubs(path):
    return [each.name for each in Module(path.read_text()).functions if each.is_stub]


def test_a_folder_gets_bodies_only_where_there_is_work_to_do(tmp_path):
    files = {
        "a.py": f"{DOUBLE}class Auth:\n    def is_allowed(self): raise NotImplementedError\n",
        "b.py": f'{ACCOUNT}    def get_balance(self):\n        """Return the balance."""\n',
        "c.pyi": "def add(a: int, b: int) -> int: ...\n",
    }
    write_files(tmp_path, files)
    done = defscribe("body", "--write", ".", "c.pyi", "a.py::Auth", cwd=tmp_path)
    assert done.returncode == 0
    assert [stubs(tmp_path / name) for name in files] == [["is_allowed"], ["get_balance"], ["add"]]
    assert done.stderr.count("left ") == done.stderr.count("left 3 stubs") == 1

    named = defscribe("body", "--write", "b.py::get_balance", "c.pyi::add", cwd=tmp_path)
    assert [stubs(tmp_path / name) for name in files] == [["is_allowed"], [], ["add"]]
    assert "`add` is in a .pyi file" in named.stderr


def test_run_examples_tells_how_each_body_fared(tmp_path):
    half = 'def half(x):\n    """Return half of x."""\n'
    write_files(tmp_path, {"m.py": DOUBLE + IMPOSSIBLE + half})
    done = defscribe("body", "--run-examples", "--write", "m.py", cwd=tmp_path)
    for verdict in (
        "m.py:1: passed its examples: `double`",
        "m.py:7: failed its examples: `odd`",
        "m.py:15: could not be tested: `half`",
    ):
        assert verdict in done.stderr
    assert (done.returncode, stubs(tmp_path / "m.py")) == (2, ["odd"])


@pytest.mark.parametrize(
    ("trusted", "message"), [(True, "passed its examples"), (False, "not trusted")]
)
async def test_examples_run_only_in_a_trusted_workspace(start, uri, trusted, message):
    editor = await start(options={"trusted": trusted})
    editor.open(uri, DOUBLE)
    assert await editor.act(uri, TOP, "refactor.rewrite.body.tested") is trusted
    shown = editor.sent("window/showMessage")[-1]
    assert message in shown["message"]
    assert shown["type"] == (INFO if trusted else WARNING)


async def test_a_failure_is_a_warning_and_changes_nothing(start, uri):
    editor = await start(options={"trusted": True})
    editor.open(uri, IMPOSSIBLE)
    assert await editor.act(uri, TOP, "refactor.rewrite.body.tested") is False
    shown = editor.sent("window/showMessage")[-1]
    assert shown["message"].startswith("defscribe: failed its examples")
    assert (shown["type"], editor.texts[uri]) == (WARNING, IMPOSSIBLE)


async def test_a_function_from_a_comment(editor, uri):
    editor.open(uri, "# Return the largest number in a list\n")
    assert await editor.act(uri, TOP, "refactor.rewrite.function")
    assert editor.texts[uri].startswith("# Return the largest number in a list\ndef ")
    exec(editor.texts[uri], scope := {})
    assert scope[Module(editor.texts[uri]).functions[0].name]([3, 9, 4]) == 9


async def test_a_method_from_a_comment(editor, uri):
    editor.open(uri, f"{ACCOUNT}    # Deposit money into the account\n")
    assert await editor.act(uri, {"line": 4, "character": 6}, "refactor.rewrite.function")
    exec(editor.texts[uri], scope := {})
    account = scope["Account"]()
    getattr(account, Module(editor.texts[uri]).functions[-1].name)(5)
    assert account.balance == 5
