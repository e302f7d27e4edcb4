import pytest

from defscribe.docstrings.spelling import is_respelling
from defscribe.features.docstring.renames import renames_in_history
from defscribe.features.docstring.update import Revision, Update
from defscribe.syntax.module import Module
from support import last_function, revised

FUNCTION = 'def f({}):\n    """Do.\n\n    :param url: Mine.\n    :type url: str\n    """\n    {}\n'


@pytest.mark.parametrize(
    "names",
    ["fileName file_name", "type type_", "colour color", "heigth height", "seperator separator"],
)
def test_the_same_words(names):
    assert is_respelling(*names.split())


@pytest.mark.parametrize(
    "names",
    [
        "min_size max_size",
        "value1 value2",
        "pos_x pos_y",
        "files file",
        "encode encoder",
        "path patch",
        "batch patch",
        "sync async",
        "state stage",
        "a_to_b b_to_a",
    ],
)
def test_other_words(names):
    assert not is_respelling(*names.split())


def renames(before, signature, after, old="url"):
    earlier = Module(FUNCTION.format("url, n", before).replace("url", old))
    update = Update(*last_function(FUNCTION.format(signature, after).replace(" url:", f" {old}:")))
    return renames_in_history(update, [Module("x = 1"), earlier])


@pytest.mark.parametrize(
    ("before", "signature", "after"),
    [
        ("return get(url)", "address, n", "return get(address)"),
        ("return get(url)", "n, wait, address", "log(n)\n    return web.get(address, wait=wait)"),
        ("if not url: raise E(n)", "address, count", "if not address: raise E(count)"),
        ("x = url.strip() + n", "address, count, **more", "x = address.strip() + count"),
    ],
)
def test_a_new_name_where_the_old_one_stood_is_a_rename(before, signature, after):
    assert renames(before, signature, after) == (("url", "address"),)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return get(url=url)", "return get(address=address)"),
        ("return n < url", "return n > address"),
        ("if url: print(n)", "if address: raise E"),
        ("pass", "pass"),
        ("return get(url)", "return get(address"),
    ],
)
def test_a_new_name_that_is_used_otherwise_is_not(before, after):
    assert renames(before, "address, n", after) == ()


def test_an_opposite_name_is_never_a_rename():
    assert renames("print(url)", "max_size, n", "print(max_size)", old="min_size") == ()


def test_the_author_decides_what_nothing_shows():
    text = FUNCTION.format("address", "pass")
    after, [note] = revised(text)
    assert after == text
    assert "`url` may have become `address`" in note
    pair = (("url", "address"),)
    assert revised(text, revision=Revision(renames=pair))[0] == text.replace("url", "address")
    after, [note] = revised(text, revision=Revision(replacements=pair))
    assert after == text.replace("url: Mine.\n    :type url: str", "address: Text.")
    assert ":param url: Mine. :type url: str" in note
