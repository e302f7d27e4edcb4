"""A file that ends at any point, as it does while it is typed, crashes no feature."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from checking import complaints_about
from defscribe.errors import DefscribeError
from defscribe.features.body.add_imports import import_edits
from defscribe.features.body.from_comment import function_edits, request_at, write_function
from defscribe.features.body.write import body_edits, why_no_body, write_body
from defscribe.features.docstring.completion import draft_at, rest_of_docstring, whole_docstring
from defscribe.features.docstring.fill import describe, fill
from defscribe.features.docstring.hover import hover_text, needs_hover
from defscribe.features.docstring.module import describe_module, module_docstring_edit
from defscribe.features.docstring.plan import Scope, plan_for
from defscribe.features.docstring.write import docstring_change, slots_for, why_no_docstring
from defscribe.index.entries import entries_of
from defscribe.settings import Settings
from defscribe.syntax.compiling import compiles
from defscribe.syntax.module import Module
from defscribe.syntax.references import reference_at
from defscribe.syntax.text import Edit
from support import Scripted

TEXT = '''\
from os import (path as p,
    sep)
# Return the largest of some numbers

@wraps(f)
class Box(Base, metaclass=M):
    size: "int" = 0
    def __init__(self, a, /, *b: int, c=lambda x: x, **d) -> None:
        r"""Make it.

        :param gone: Was \\d here.
        """
        self.é = f"{a!r:>{c}}"
    async def get(self): yield await self.put(1)  # 🎈
    def put(self, x):
        \'\'\'Put it.

        Args:
            x (int): One.
        \'\'\'
        try:
            return [y for y in x] \\
                or super().put(x)
        except (A, B) as e:
            raise C() if e else D from e
def stub(n): ...
'''
SETTINGS = Settings()
BODY = "\n{0}return math.pi\nend"


def read(module, offset, tokenizer):
    entries_of("path", module)
    plan_for(module, Scope(private=True), SETTINGS, lambda names: None)
    reference_at(module, offset)
    if definition := module.definition_for(offset):
        complaints_about(module, definition)
    return []


def module_docstring(module, offset, tokenizer):
    if not module.definitions or module.has_docstring:
        return None
    summary = describe_module(module, Path("m"), Scripted(tokenizer, []))
    return [module_docstring_edit(module, summary, SETTINGS)]


def completion(module, offset, tokenizer):
    model = Scripted(tokenizer, [])
    if not (draft := draft_at(module, offset)):
        return None
    if draft.is_blank:
        text = whole_docstring(module, draft, SETTINGS, describe(module, draft.function, model))
    else:
        text = rest_of_docstring(module, draft, SETTINGS, model)
    return [Edit(offset, offset, text)]


def function(module, offset, tokenizer):
    if not (request := request_at(module, offset)):
        return None
    script = [" big():\n", BODY.format("    ")]
    if request.owner:
        script = [" big(self):\n", BODY.format("        ")]
    written = write_function(module, request, SETTINGS, Scripted(tokenizer, script))
    return function_edits(module, request, written, SETTINGS)


def docstring(module, offset, tokenizer):
    definition = module.definition_for(offset)
    if not definition or why_no_docstring(module, definition):
        return None
    slots = slots_for(module, definition, SETTINGS)
    filled = fill(module, definition, slots, Scripted(tokenizer, []))
    if needs_hover(module, definition):
        assert hover_text(module, definition, filled, SETTINGS)
    return docstring_change(module, definition, filled, SETTINGS).edits


def body(module, offset, tokenizer):
    definition = module.definition_for(offset)
    if not definition or why_no_body(definition):
        return None
    script = [BODY.format("        " if definition.owner else "    ")] * 3
    written = write_body(module, definition, Scripted(tokenizer, script))
    return import_edits(module, written.imports) + body_edits(module, definition, written)


FEATURES = {read, module_docstring, completion, function, docstring, body}


def check(text, offset, tokenizer):
    """Return the features that gave a result. Each may refuse, but none may break the file."""
    module, worked = Module(text), set()
    for feature in FEATURES:
        with suppress(DefscribeError):
            if (edits := feature(module, offset, tokenizer)) is not None:
                assert compiles(module.edited(edits)) or not compiles(text), text
                worked.add(feature)
    return worked


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_cut_at_every_point(tokenizer, newline):
    text = TEXT.replace("\n", newline)
    worked = [check(text[:end], end, tokenizer) for end in range(len(text) + 1)]
    assert set().union(*worked) == FEATURES


@given(
    st.integers(0, len(TEXT)), st.integers(1, 80), st.text("\"'([{}]):\\#@ \t\n\r\f", max_size=3)
)
def test_a_piece_is_missing_or_garbled(tokenizer, start, length, typed):
    check(TEXT[:start] + typed + TEXT[start + length :], start + len(typed), tokenizer)
