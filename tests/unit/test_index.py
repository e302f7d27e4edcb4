from contextlib import closing

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from defscribe.features.body.context import body_neighbour
from defscribe.features.docstring.context import ProjectView
from defscribe.features.docstring.fill import describe
from defscribe.index.encoder import Encoder
from defscribe.index.folder import FolderIndex
from defscribe.index.ranking import second_pass
from defscribe.index.resolver import ImportResolver
from defscribe.index.texts import first_paragraph, query_words, search_text
from defscribe.index.unif import Unif
from defscribe.index.workspace_index import WorkspaceIndex
from defscribe.models.prompts.context import Neighbour
from defscribe.python_file import PythonFile
from defscribe.syntax.module import Module
from defscribe.syntax.references import reference_at
from support import EXAMPLES, PROJECT, cursor, last_function, write_files


@pytest.fixture
def root(tmp_path):
    return write_files(tmp_path / "project", PROJECT)


@pytest.fixture
def index(root):
    with closing(WorkspaceIndex([root])) as index:
        index.refresh()
        yield index


def best(index, query):
    return [hit.entry.name for hit in index.search(query, 1, encode=50)]


@pytest.mark.parametrize("model", ["unif", "encoder"])
def test_embeddings_have_not_collapsed(model):
    modules = [PythonFile(path).module for path in EXAMPLES.glob("*.py")]
    texts = [search_text(each) for module in modules for each in module.functions]
    query = query_words("how big is a round shape")
    if model == "unif":
        unif = Unif()
        *vectors, asked = [*(unif.of_code(text.bag) for text in texts), unif.of_query(query)]
    else:
        *vectors, asked = Encoder().encode([*(text.views for text in texts), [query]])
    cosines = np.array(vectors) @ np.array(vectors).T
    assert np.median(cosines) < 0.5
    assert texts[np.argmax(np.array(vectors) @ asked)].name == "circle area"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(
    st.lists(
        st.sampled_from(
            ['"', "*", "NEAR(", " AND ", "name:", "-", "\0", "\ud800", "幅", "[SEP]", "up"]
        )
    )
)
def test_any_query_gets_a_list(index, pieces):
    assert len(index.search("".join(pieces), 3)) in (0, 3)


def test_a_rare_word_finds_the_one_function_that_has_it(index):
    others = "".join(f"def zigzag_{n}(zone): return zone\n" for n in range(40))
    index.overlay(
        {"a": others, "b": "def check_prices(cart, shop):\n    return shop.zyzzyva(cart)"}
    )
    assert best(index, "zyzzyva") == ["check_prices"]


def test_changes_on_disk_are_taken_in_and_nothing_is_encoded_twice(index, root):
    while index.encode_some(100):
        pass
    (root / "shop/net.py").rename(root / "shop/web.py")
    (root / "shop/text.py").write_text("def bake_bread(flour): return flour\n")
    index.refresh()
    assert index.count_unencoded() == 1
    assert index.search("retry a failed upload", 1)[0].entry.path == str(root / "shop/web.py")
    assert "first_word" not in [hit.entry.name for hit in index.search("first word", 50)]


def test_a_second_process_sees_the_firsts_changes_but_not_its_unsaved_text(index, root):
    with closing(WorkspaceIndex([root])) as other:
        assert best(other, "retry a failed upload") == ["send_again"]
        (root / "shop/net.py").write_text("def bake_bread(flour): return flour\n")
        index.refresh_path(root / "shop/net.py", most=1)
        index.overlay({str(root / "shop/net.py"): "def bake_cake(flour): return flour\n"})
        assert (best(index, "bake bread"), best(other, "bake cake")) == (
            ["bake_cake"],
            ["bake_bread"],
        )
        assert best(other, "retry a failed upload") != ["send_again"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"junk" * 999,
        lambda data: data[:9000],
        lambda data: data[:4096] + bytes(len(data) - 4096),
    ],
)
def test_a_damaged_index_rebuilds_itself(index, damage):
    [folder] = index.folders
    folder.close()
    folder.file.write_bytes(damage(folder.file.read_bytes()))
    assert best(index, "retry a failed upload") == ["send_again"]


def context_of(index, text):
    return ProjectView(index, "new.py", *last_function(text)).context()


def test_the_neighbour_and_the_projects_style(index):
    context = context_of(index, "def last_word(text):\n    return text.split()[-1]\n")
    told = (("text", "Words with spaces between."),)
    assert context.neighbour == Neighbour(
        "first_word",
        "Return the first word of a text.",
        told,
        is_very_near=True,
        extra_words=("first",),
    )
    stub = last_function('def last_word(text):\n    """Return the last word of a text."""\n')[1]
    assert (
        body_neighbour(index, "new.py", stub).code
        == "def first_word(text):\n    return text.split()[0]"
    )
    assert context_of(index, "def sine(x): return x").neighbour is None
    assert index.habits() == {"numpy": 1}


def test_a_summary_goes_on_over_a_role_and_ends_at_a_field():
    assert first_paragraph("Wrap a\n:class:`Crate`.\n:param a: It.") == "Wrap a :class:`Crate`."


def test_what_the_project_agrees_on_needs_no_model(scripted):
    fields = "    :param key: The key of an issue.\n    :param to: Its {0}.\n"
    told = '    """Get the {0}.\n\n' + fields + '    """\n'
    code = "def issue_{0}(key, to):\n" + told + "    return fetch(key, to)\n"
    with closing(WorkspaceIndex([])) as index:
        index.overlay({"m.py": code.format("votes") + code.format("links")})
        text = code.replace(told, "").format("notes")
        context = context_of(index, text)
    docstring = describe(*last_function(text), scripted(), context)
    assert [entry.text for entry in docstring[1:3]] == [
        "The key of an issue.",
        "Passed to `fetch`.",
    ]


def test_a_parameters_words_that_name_another_function_are_not_taken():
    code = (
        'def drop_{0}(id):\n    """Drop it.\n\n    :param id: The {0} to go.\n    """\n    go(id)\n'
    )
    with closing(WorkspaceIndex([])) as index:
        index.overlay({"m.py": code.format("tag")})
        context = context_of(index, "def drop_board(id):\n    go(id)\n")
    assert (context.neighbour.parameters, context.shared_parameters) == ((), ())


def test_notes_have_the_class_the_callees_and_what_was_just_written(tmp_path):
    text = (
        "from .lib import load\ndef bare(): pass\n"
        'class Box:\n    """Holds :class:`~a.Thing` items. More."""\n'
        "    def fill(self):\n        bare(load(), len(self))\n"
    )
    module, function = last_function(text)
    write_files(tmp_path, {"lib.py": 'def load():\n    """Read it."""\n'})
    path = str(tmp_path / "m.py")
    with closing(WorkspaceIndex([tmp_path])) as index:
        index.refresh()
        view = ProjectView(index, path, module, function)
    assert view.context({(path, "bare"): "Do little."}).notes == (
        ("Box", "Holds `a.Thing` items"),
        ("bare", "Do little"),
        ("load", "Read it"),
    )


@pytest.mark.parametrize(
    ("marked", "name"),
    [
        ("from shop.net import send_again\nsend$0_again()", "send_again"),
        ("from shop.net import send$0_again", "send_again"),
        ("from .net import send_again as again\nag$0ain()", "send_again"),
        ("from . import net\nnet.send$0_again()", "send_again"),
        ("import shop.net\nshop.net.send$0_again()", "send_again"),
        ("from shop import send_again\nsend$0_again()", "send_again"),
        ("from shop.net import *\nsend$0_again()", "send_again"),
        ("from shop import net\nlink = net.Link()\nlink.clo$0se()", "Link.close"),
        ("from .net import Link\nclass C(Link):\n def m(self): self.clo$0se()", "Link.close"),
        ("from net import send_again\nsend$0_again()", None),
        ("from shop import loop\nlo$0op()", None),
        ("from ............ import x\n$0x()", None),
        ("import os\nos.get$0cwd()", None),
    ],
)
def test_imports_are_followed(index, root, marked, name):
    text, offset = cursor(marked)
    targets = reference_at(Module(text), offset).meaning
    found = ImportResolver(index.paths_ending, {}).find(root / "shop/new.py", targets)
    assert (found and found[2].qualified_name) == name


def test_entries_that_another_window_replaces_during_a_search_are_found(index, monkeypatch):
    def replacing(*arguments):
        monkeypatch.undo()
        with closing(other := FolderIndex(root := index.folders[0].root)):
            list(other.update(list(root.glob("shop/*.py")), [], index.unif))
        return second_pass(*arguments)

    monkeypatch.setattr("defscribe.index.workspace_index.second_pass", replacing)
    assert best(index, "retry a failed upload") == ["send_again"]
