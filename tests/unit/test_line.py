"""Line completion, with the shipped model: it is small enough for unit tests."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from defscribe.lines.completer import LineCompleter
from defscribe.lines.context import ProjectCode
from defscribe.lines.lstm import Lstm
from defscribe.lines.matches import LONGEST_MATCH, NAME_KIND, MatchIndex, MatchScope
from defscribe.lines.model import LineModel
from defscribe.syntax.bare_code import bare_code
from support import EXAMPLES, cursor

USES = "def load(depot):\n" + "    total = zq_count(depot, strict=True)\n    print(total)\n" * 3
INVENTORY = (EXAMPLES / "inventory.py").read_text()
COMPLETER = LineCompleter()


def ghost(marked, project=None):
    return COMPLETER.ghost_text(*cursor(marked), "own.py", project and ProjectCode(project))


def test_bare_code_has_no_comments_docstrings_or_blank_lines():
    text = '# top\ndef f():\n  """Say\n  # it."""\n\n  x = "#" + """a\nb"""  # why\n'
    assert bare_code(text) == b'\ndef f():\n\tx = "#" + """"""'


@given(st.text("ab( ", max_size=60), st.text("ab( ", min_size=2, max_size=12))
def test_matches_are_counted_as_a_plain_search_would(code, before):
    code, before = code.encode(), before.encode()
    counts = MatchIndex(code).counts(before.rjust(LONGEST_MATCH, b"\n"), 0, MatchScope(0, 1))
    for kind, length in enumerate((2, 3, 4)):
        for byte in b"ab( ":
            wanted = before.rjust(4, b"\n")[-length:] + bytes([byte])
            assert counts[kind, byte] == sum(code.startswith(wanted, n) for n in range(len(code)))


def test_a_name_matches_whatever_stands_before_it():
    counts = MatchIndex(b"(fa, xfb fc").counts(b"=f".rjust(LONGEST_MATCH), 1, MatchScope(0, 1))
    assert bytes(np.flatnonzero(counts[NAME_KIND]).tolist()) == b"ac"


def test_a_line_is_finished_from_the_file():
    assert ghost(f"{USES}    total = z$0") == "q_count(depot, strict=True)"


def test_names_come_from_the_project_but_not_from_the_saved_copy_of_this_file():
    typed = "def other(depot):\n    total = zq$0"
    assert ghost(typed, {"a.py": bare_code(USES)}).startswith("_count")
    assert ghost(typed, {"own.py": bare_code(USES)}) == ""


def test_no_name_is_made_up():
    assert ghost("import logging\n\nlogger = logging.getL$0") == ""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("total = zq_count(d$0)", "epot, strict=True"),
        ("total = zq_count(d$0, strict=True)", "epot"),
        ("total = zq_count(d$0\n    )", "epot, strict=True"),
        ("total = zq$0(depot, strict=True)", "_count"),
    ],
)
def test_nothing_right_of_the_cursor_is_doubled(line, expected):
    assert ghost(f"{USES}    {line}") == expected


@pytest.mark.parametrize(
    "line",
    [
        "# total = z$0",
        "x = 1  # total = z$0",
        "'total = z$0",
        '"""\ntotal = z$0',
        "z$0q_count",
        "$0",
    ],
)
def test_silence_in_comments_strings_names_and_empty_lines(line):
    assert ghost(f"{USES}    {line}") == ""


@pytest.mark.parametrize(
    "change", [("\n", "\r\n"), ("\n", "\r"), ("    ", "\t"), ("    ", "  "), ("def", "\ufeffdef")]
)
def test_however_a_file_is_saved_the_suggestion_is_the_same(change):
    assert ghost(f"{USES}    total = z$0".replace(*change)) == "q_count(depot, strict=True)"


def test_any_unicode_is_read_and_written_whole():
    lines = "größe_数 = measure('😀')\nprint(größe_数)\n" * 3
    assert ghost(f"{lines}x = '\ud83c'\n{lines}print(g$0").startswith("röße_数")


def test_the_alternatives_are_whole_lines_and_differ():
    text, offset = cursor("a = pick(left)\nb = pick(right)\nc = pick(left)\nd = pick($0")
    assert COMPLETER.alternatives(text, offset, "", None, 2) in (
        ["left)", "right)"],
        ["right)", "left)"],
    )
    assert COMPLETER.alternatives(USES, USES.rindex("\n"), "", None) == []


def test_a_keystroke_costs_one_step(monkeypatch):
    model, read, real = LineModel(), [], Lstm.read
    monkeypatch.setattr(Lstm, "read", lambda *given: read.append(given[2]) or real(*given))
    code, nothing = bare_code(INVENTORY), ProjectCode({}).seen_from("")
    prefixes = [model.prefix(code[:end], nothing, nothing) for end in (400, 401, 402, 399, 400)]
    assert [len(each) for each in read] == [200, 1, 1, 0, 1]
    assert np.allclose(prefixes[0].state.layers, prefixes[-1].state.layers, atol=1e-5)


@given(st.integers(0, len(INVENTORY)), st.booleans())
@examples(max_examples=40)
def test_a_suggestion_is_one_printable_line_wherever_a_file_is_cut(offset, is_cut):
    text = COMPLETER.ghost_text(INVENTORY[:offset] if is_cut else INVENTORY, offset, "", None)
    assert text.isprintable()
    assert "#" not in text
