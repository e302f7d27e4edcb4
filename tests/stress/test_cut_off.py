"""A file that ends at any point, as it does while it is typed, crashes no feature."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from defscribe.errors import DefscribeError
from defscribe.features.body.from_comment import function_edits, request_at, write_function
from defscribe.features.body.imports import import_edits
from defscribe.features.body.write import body_edits, why_no_body, write_body
from defscribe.features.docstring.completion import draft_at, rest_of_docstring, whole_docstring
from defscribe.features.docstring.fill import describe, fill
from defscribe.features.docstring.hover import hover_text, needs_hover
from defscribe.features.docstring.module import describe_module, module_docstring_edit
from defscribe.features.docstring.plan import Scope, plan_for
from defscribe.features.docstring.update import staleness
from defscribe.features.docstring.write import docstring_edits, slots_for, why_no_docstring
from defscribe.index.entries import entries_of
from defscribe.settings import Settings
from defscribe.syntax.compiling import compiles
from defscribe.syntax.module import Module
from defscribe.syntax.references import reference_at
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


def results(module, offset, tokenizer):
    """Yield the edits of each feature that applies at an offset."""
    entries_of("path", module)
    plan_for(module, Scope(private=True), SETTINGS, lambda names: None)
    reference_at(module, offset)
    model = Scripted(tokenizer, [])
    if module.definitions and not module.has_docstring:
        yield [module_docstring_edit(module, describe_module(module, Path("m"), model), SETTINGS)]
    if (draft := draft_at(module, offset)) and draft.is_blank:
        whole_docstring(module, draft, SETTINGS, describe(module, draft.function, model))
    elif draft:
        rest_of_docstring(module, draft, SETTINGS, model)
    if request := request_at(module, offset):
        script = [
            f" big({'self' * bool(request.owner)}):\n",
            BODY.format("    " * (1 + bool(request.owner))),
        ]
        written = write_function(module, request, SETTINGS, Scripted(tokenizer, script))
        yield function_edits(module, request, written, SETTINGS)
    if not (definition := module.definition_for(offset)):
        return
    staleness(module, definition)
    if not why_no_docstring(module, definition):
        filled = fill(module, definition, slots_for(module, definition, SETTINGS), model)
        if needs_hover(module, definition):
            assert hover_text(module, definition, filled, SETTINGS)
        yield docstring_edits(module, definition, filled, SETTINGS)
    if not why_no_body(definition):
        script = [BODY.format("    " * (1 + bool(definition.owner)))] * 3
        body = write_body(module, definition, Scripted(tokenizer, script))
        yield import_edits(module, body.imports) + body_edits(module, definition, body)


def check(text, offset, tokenizer):
    module = Module(text)
    with suppress(DefscribeError):
        for edits in results(module, offset, tokenizer):
            assert compiles(module.edited(edits)) or not compiles(text), text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_cut_at_every_point(tokenizer, newline):
    text = TEXT.replace("\n", newline)
    for end in range(len(text) + 1):
        check(text[:end], end, tokenizer)


@given(
    st.integers(0, len(TEXT)), st.integers(1, 80), st.text("\"'([{}]):\\#@ \t\n\r\f", max_size=3)
)
def test_a_piece_is_missing_or_garbled(tokenizer, start, length, typed):
    check(TEXT[:start] + typed + TEXT[start + length :], start + len(typed), tokenizer)
