"""What a function's decorators say about its signature, and about who reads its docstring."""

import re

from defscribe.syntax.definitions import Definition

PROPERTIES = frozenset({"property", "cached_property", "abstractproperty", "lazyproperty"})

# These pass every argument on as it came, and leave the docstring alone.
_TRANSPARENT = PROPERTIES | {
    *("staticmethod", "classmethod", "abstractmethod", "setter", "deleter", "override", "final"),
    *("cache", "lru_cache", "contextmanager", "asynccontextmanager", "singledispatch"),
    *("singledispatchmethod", "total_ordering", "dataclass", "no_type_check"),
}
# Frameworks show these functions' docstrings as help text, API descriptions or tool descriptions.
_SHOWN_TO_USERS = re.compile(
    r"@\s*(?:(?:\w+\.)*(?:command|group|route|api_route|api_view|websocket|tool|function_tool)\b"
    r"|(?:\w+\.)+(?:get|post|put|patch|delete|head|options|callback|resource|prompt)\("
    r"|(?:click|typer)\.(?:option|argument)\b)"
)
_TEST = re.compile(r"test(?:_|[A-Z\d]|\Z)")
_TEST_FRAMEWORK = re.compile(r"^(?:import|from) (?:pytest|unittest)\b", re.MULTILINE)


def unknown_decorator(definition: Definition) -> str | None:
    """Return a decorator that may change what the definition takes, or what its docstring says."""
    return min(definition.decorator_names - _TRANSPARENT, default=None)


def is_property(definition: Definition) -> bool:
    """Tell whether a method is read like an attribute."""
    return bool(definition.decorator_names & PROPERTIES)


def is_shown_to_users(function: Definition) -> bool:
    """Tell whether a function is a command, a web route or a tool, which a framework calls."""
    text = function.source.text
    return any(_SHOWN_TO_USERS.match(text, line.start) for line in function.decorators)


def is_test(function: Definition) -> bool:
    """Tell whether a function is a test or a fixture, whose parameters nobody passes by hand."""
    if "fixture" in function.decorator_names:
        return True
    if function.is_class or not _TEST.match(function.name):
        return False
    # `test_connection` may be an ordinary function. A test returns nothing, or is among tests.
    if function.owner and re.match(r"Test|\w+Test(?:s|Case)?\Z", function.owner.name):
        return True
    returns_value = re.search(r"(?m)^\s*return +(?!None\b)\S", function.code)
    return not returns_value or bool(_TEST_FRAMEWORK.search(function.source.text))
