from functools import partial

import pytest

from defscribe.features.docstring.module import module_docstring_edit
from defscribe.features.docstring.plan import Scope, plan_for
from defscribe.index.resolver import SourceTree
from defscribe.settings import Settings
from defscribe.syntax.module import Module
from support import write_files

BASE = 'class Base:\n    def told(self):\n        """Mine."""\n    def bare(self): pass\n'
CHILD = """\
from .middle import Middle
class Child(Middle):
    def told(self): pass
    def bare(self): pass
    @override
    def marked(self): pass
    @overload
    def twice(self, a: int): ...
    def twice(self, a): pass
    @property
    def size(self): pass
    @size.setter
    def size(self, value): pass
    def _private(self): pass
    def __len__(self): pass
"""


def test_what_inherits_a_docstring_is_passed_over(tmp_path):
    middle = "from .base import Base\nclass Middle(Base):\n    def told(self): pass\n"
    write_files(tmp_path, {"p/base.py": BASE, "p/middle.py": middle})
    follow = partial(SourceTree([tmp_path]).find, tmp_path / "p/child.py")
    due = plan_for(Module(CHILD), Scope(), Settings(), follow).undocumented
    assert [(each.name, each.line) for each in due] == [("Child", 2), ("twice", 9), ("size", 11)]


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("", "import os\n"),
        ("#!/bin/py\r\n# coding: latin-1\r\n", "# About os.\r\nimport os\r\n"),
        ("# Copyright us\n", "import os\n"),
        ("\ufeff", "import os\n"),
    ],
)
def test_where_a_modules_docstring_goes(above, below):
    module = Module(above + below)
    edit = module_docstring_edit(module, "Text.", Settings())
    assert module.edited([edit]) == f'{above}"""Text."""{module.newline * 2}{below}'
