import pytest

from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.parse import find_item, sections_in, style_of

DOCSTRINGS = {
    "google": """Do it.

Args:
    a (dict(str, int)): The first,
        on two lines.
    *rest: More.

Returns:
    int: The count.

Example:
    a: not an entry""",
    "numpy": """Do it.

Parameters
----------
z, a : dict(str, int)
    The first,
    on two lines.
\\*rest
    More.

Returns
-------
int
    The count.""",
    "sphinx": """Do it, with :class:`Thing`.

:param dict(str, int) a: The first,
    on two lines.
:param \\*rest: More.
:returns: The count.
:rtype: int""",
}


@pytest.mark.parametrize("style", DOCSTRINGS)
def test_entries_are_found_in_each_style(style):
    assert style_of(DOCSTRINGS[style]) == style
    sections = sections_in(DOCSTRINGS[style])
    entries = [Entry(Part.PARAMETERS, "a"), Entry(Part.PARAMETERS, "*rest"), Entry(Part.RETURNS)]
    items = [find_item(sections, entry) for entry in entries]
    assert [(item.type, " ".join(item.text.split())) for item in items] == [
        ("dict(str, int)", "The first, on two lines."),
        ("", "More."),
        ("int", "The count."),
    ]
    assert find_item(sections, Entry(Part.PARAMETERS, "b")) is None


def test_prose_has_no_style():
    assert style_of("Returns: a list.\n\nSee :func:`other` for the parameters.") is None


@pytest.mark.parametrize(
    "text",
    [
        "Do.\n\n```\nArgs:\n    a: A.\n```",
        "Do::\n\n    :param a: A.",
        "Do.\n\n.. function:: g(a)\n\n   :param a: A.",
        ">>> print(g.__doc__)\nArgs:\n    a: A.",
        "Do.\n\ndef g(a):\n    '''Go.\n\n    :param a: A.\n    '''",
        "Do.\n---\nparameters:\n  - name: a",
    ],
)
def test_what_is_only_quoted_has_no_style(text):
    assert style_of(text) is None


@pytest.mark.parametrize(
    ("entry", "names"),
    [
        ("type\\_ : int", ("type_",)),
        ("{left, right}_px : int", ("left_px", "right_px")),
        ("\\*args, **more", ("args", "more")),
        ("`a` or `b` : one, \\\ntwo", ("a", "b")),
    ],
)
def test_names_as_people_write_them(entry, names):
    [section] = sections_in(f"Parameters\n----------\n{entry}\n    Text.")
    assert [item.names for item in section.items] == [names]
