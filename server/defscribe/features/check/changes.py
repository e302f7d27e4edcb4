"""Tell which definitions are as they were in an earlier version of their file."""

from collections.abc import Hashable

from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.text import LINE_END


def unchanged_definitions(module: Module, earlier: Module) -> set[Definition]:
    """Return the definitions that the earlier version has too, wherever they stood in it."""
    before = {_content(each) for each in earlier.definitions}
    return {each for each in module.definitions if _content(each) in before}


def _content(definition: Definition) -> Hashable:
    """Return the lines that a docstring is about. Of a class's methods, that is only `__init__`."""
    lines = [*definition.decorators, definition.header, *definition.body]
    if definition.is_class:
        methods = (each for each in definition.children if each is not definition.initializer)
        others = {line for each in methods for line in (*each.decorators, each.header, *each.body)}
        lines = [line for line in lines if line not in others]
    text = definition.source.text
    own = ((line.indent, LINE_END.sub("\n", text[line.start : line.end])) for line in lines)
    return definition.qualified_name, *own
