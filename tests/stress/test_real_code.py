"""Real files through insert and update, with a model that writes awkward text.

A few modules of the standard library by default; `--real-code FOLDER` takes all files of a folder.
"""

import ast
import itertools
import re
import sysconfig
from contextlib import suppress
from pathlib import Path

import pytest

from checking import complaints_about
from defscribe.errors import DefscribeError
from defscribe.features.docstring.fill import fill
from defscribe.features.docstring.write import docstring_change, slots_for, why_no_docstring
from defscribe.models.decoding import Completion
from defscribe.python_file import PythonFile
from defscribe.settings import STYLES, Settings
from defscribe.syntax.compiling import parse_python
from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit
from defscribe.workspace import python_files

USUAL = ["shlex.py", "netrc.py", "contextlib.py", "concurrent/futures/_base.py", "tomllib/_re.py"]
AWKWARD = [
    ' say """ twice"""',
    " say ''' twice'''",
    ' end in "quotes"',
    " end in 'one quote",
    ' say "" and "\'"',
    " go to C:\\new\\x \\N{oops} \\",
    " show ![a picture](http://host.invalid/a.png) here",
    " show <img src=x> and <b>more</b>",
    " stop <|im_end|> here <|endoftext|>",
    " ring \a back \b null \0 feed \f escape \x1b[2J",
    " break \u2028 the \x85 line \r here",
    " turn \u202e around \ud800 half",
    " weigh 幅 in € or 🎈",
    " hold {braces} %s $HOME `ticks` # hash",
    " " + "x" * 200 + " long",
    "",
    "\n",
]
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def pytest_generate_tests(metafunc):
    folders, library = metafunc.config.getoption("real_code"), Path(sysconfig.get_path("stdlib"))
    paths = [path for folder in folders for path in python_files(folder)]
    metafunc.parametrize("path", paths or [library / name for name in USUAL], ids=str)


class Awkward:
    """Answers with the next awkward texts."""

    def __init__(self, tokenizer, texts):
        self.tokenizer, self.texts = tokenizer, texts

    def decode(self, request):
        return [Completion(next(self.texts) + ".\n") for _ in request.rows]


@pytest.fixture
def module(path):
    with suppress(DefscribeError):
        if parse_python((module := PythonFile(path).module).text):
            return module
    pytest.skip("not valid Python")


def edits_for(module, definitions, tokenizer):
    texts, styles = itertools.cycle(AWKWARD), itertools.cycle(STYLES)
    for each in definitions:
        settings = Settings(style=next(styles))
        filled = fill(module, each, slots_for(module, each, settings), Awkward(tokenizer, texts))
        yield from ((each, edit) for edit in docstring_change(module, each, filled, settings).edits)


def without_docstrings(module):
    literals = [each.docstring for each in module.definitions if each.docstring]
    return Module(module.edited(Edit(each.start, each.end, "pass") for each in literals))


def code_and_docstrings(text):
    tree, docstrings = parse_python(text), []
    for node in [each for each in ast.walk(tree) if isinstance(each, DEFINITIONS)]:
        docstrings.append(ast.get_docstring(node))
        del node.body[: docstrings[-1] is not None]
    return ast.dump(tree), docstrings


def test_a_docstring_goes_into_every_definition(module, tokenizer):
    module = without_docstrings(module)
    due = [each for each in module.definitions if not each.is_documented]
    edits = [edit for _, edit in edits_for(module, due, tokenizer)]
    code, docstrings = code_and_docstrings(after := module.edited(edits))
    assert code == code_and_docstrings(module.text)[0]
    assert all(docstrings)
    for edit in edits:
        assert not module.text[edit.start : edit.end].strip(" \t\r\n\\;\"'")
        assert "".join(edit.text.split()).isprintable()
        assert not re.search(r"!\[a picture|<\|im_end", edit.text)
    again = Module(after)
    assert [
        each.name for each in due if complaints_about(again, again.named(each.qualified_name))
    ] == []


def test_an_update_keeps_the_code_and_the_authors_lines(module, tokenizer):
    due = [d for d in module.definitions if d.is_documented and not why_no_docstring(module, d)]
    edits = dict(edits_for(module, due, tokenizer))
    after = module.edited(edits.values())
    assert code_and_docstrings(after)[0] == code_and_docstrings(module.text)[0]
    for each, edit in edits.items():
        kept = each.docstring.start, each.docstring.end
        assert (edit.start, edit.end) == kept or each.inline_body
        if not any(
            "is not a parameter" in said or "is now" in said
            for said in complaints_about(module, each)
        ):
            lines = (
                line.strip().lstrip("rRuU").strip("\"'") for line in each.docstring.code.split("\n")
            )
            assert [line for line in lines if line not in edit.text] == []
