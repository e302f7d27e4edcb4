import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from defscribe.features.docstring.hover import needs_hover
from defscribe.lsp.hover import fenced
from defscribe.syntax.module import Module
from defscribe.syntax.references import reference_at
from support import cursor

FILE = '''\
def plain(): pass
def told():
    """Mine."""
class Base:
    def run(self): pass
    def stop(self):
        """Mine."""
class Child(Base):
    def stop(self): pass
    def own(self): pass
'''


@pytest.mark.parametrize(
    ("use", "name"),
    [
        ("def ne$0w(): pass", "new"),
        ("pl$0ain()", "plain"),
        ("plain$0()", "plain"),
        ("x = ('🎈', f'{pl$0ain()}')", "plain"),
        ("@pl$0ain\ndef f(): pass", "plain"),
        ("def f():\n def plain(): pass\n pl$0ain()", "f.plain"),
        ("    def m(self): self.r$0un()", "Base.run"),
        ("    def run(self): super().r$0un()", "Base.run"),
        ("Child.o$0wn", "Child.own"),
        ("Child().o$0wn()", "Child.own"),
        ("c = Child(f(1))\nc.o$0wn()", "Child.own"),
        ("def f(c: 'Child'): c.o$0wn()", "Child.own"),
        ("x = pl$0ain(", "plain"),
        ("to$0ld()", None),
        ("Child().st$0op()", None),
        ("'pl$0ain'", None),
        ("# pl$0ain", None),
        ("f(pl$0ain=1)", None),
        ("other.pl$0ain()", None),
        ("from x import pl$0ain", None),
        ("r$0un()", None),
        ("def f(plain): pl$0ain()", None),
        ("def f(pl$0ain): pass", None),
        ("def f():\n for plain in x: pl$0ain()", None),
        ("[pl$0ain for plain in x]", None),
        ("lambda plain: pl$0ain", None),
        ("def f(c): c.o$0wn()", None),
    ],
)
def test_what_a_name_stands_for(use, name):
    text, offset = cursor(FILE + use + "\n")
    module = Module(text)
    found = getattr(reference_at(module, offset), "meaning", [])
    is_shown = not isinstance(found, list) and needs_hover(module, found)
    assert (found.qualified_name if is_shown else None) == name


@given(st.lists(st.sampled_from(["`", "```", "~~~", "\n", "![a](b)", "<img>", " "])).map("".join))
def test_no_text_becomes_live_markdown(text):
    [block] = MarkdownIt().parse(fenced(text))
    assert (block.type, block.content) == ("fence", text + "\n")
