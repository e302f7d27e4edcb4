import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types
from pygls.workspace import Workspace

from defscribe.lsp.documents import Documents
from defscribe.syntax.text import Source

PIECES = ["a", " ", "\n", "\r\n", "\r", "\f", "\u2028", "\x85", "é", "幅", "🎈", "\ufeff"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def places(text):
    return [at for at in range(len(text) + 1) if not at or text[at - 1 : at + 1] != "\r\n"]


def position(text, offset, encoding):
    lines = re.split("\r\n|\r|\n", text[:offset])
    codec, unit = UNITS[encoding]
    return len(lines) - 1, len(lines[-1].encode(codec)) // unit


@given(TEXTS, st.sampled_from(list(UNITS)))
def test_positions_and_offsets_agree(text, encoding):
    source = Source(text)
    for offset in places(text):
        assert source.position(offset, encoding) == position(text, offset, encoding)
        assert source.offset(*position(text, offset, encoding), encoding) == offset


@pytest.mark.parametrize(
    ("line", "column", "offset"), [(0, 99, 2), (1, 0, 4), (9, 9, 4), (0, 2, 1)]
)
def test_positions_are_clamped(line, column, offset):
    assert Source("a🎈\r\n").offset(line, column, "utf-16") == offset


@given(TEXTS, st.sampled_from(list(UNITS)), st.data())
def test_the_servers_text_follows_the_editors(text, encoding, data):
    documents = Documents(Workspace(None, position_encoding=encoding))
    documents.put_text_document(types.TextDocumentItem("untitled:1", "python", 0, text))
    for version in range(1, 6):
        start, end = sorted(data.draw(st.sampled_from(places(text))) for _ in range(2))
        new = data.draw(TEXTS)
        span = types.Range(*(types.Position(*position(text, at, encoding)) for at in (start, end)))
        documents.update_text_document(
            types.VersionedTextDocumentIdentifier(version, "untitled:1"),
            types.TextDocumentContentChangePartial(span, new),
        )
        text = text[:start] + new + text[end:]
        assert documents.get("untitled:1").text == text
