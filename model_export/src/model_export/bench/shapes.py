"""Files that grow in one way each, to find work that grows faster than its input."""

from collections.abc import Callable

_LAST = "def last(value):\n    return value\n"
_DOCUMENTED = '''\
def f{0}(a, b):
    """Add them.

    Args:
        a: One.
        c: Gone.
    """
    return a + b
'''
_METHOD = "    def m{0}(self, a):\n        self.x{0} = a\n"


def _repeated(piece: str, size: int) -> str:
    return "".join(piece.format(number) for number in range(size // len(piece.format(1000))))


def _function(parameters: str = "value", body: str = "") -> str:
    return f"def last({parameters}):\n{body}    return value\n"


# Each takes a number of characters. Its file ends with a function named `last`.
SHAPES: dict[str, Callable[[int], str]] = {
    "many functions": lambda size: _repeated(_DOCUMENTED, size) + _LAST,
    "many of one name": lambda size: _repeated(_DOCUMENTED.replace("{0}", ""), size) + _LAST,
    "many methods": lambda size: "class C:\n" + _repeated(_METHOD, size) + _LAST,
    "a line of subclasses": lambda size: (
        "".join(f"class C{n + 1}(C{n}):\n    def m(self): pass\n" for n in range(size // 42))
        + _LAST
    ),
    "many imports": lambda size: _repeated("import m{0}\n", size) + _LAST,
    "many decorators": lambda size: _repeated("@d{0}\n", size) + _LAST,
    "a long function": lambda size: _function(
        body=_repeated("    if value == {0}:\n        raise E{0}(value)\n    x = 1\n", size)
    ),
    "many parameters": lambda size: _function(_repeated("p{0}, ", size)),
    "a long line": lambda size: _function(body=f"    x = [{_repeated('{0}, ', size)}]\n"),
    "a long sum": lambda size: _function(body=f"    x = value{_repeated(' + a{0}', size)}\n"),
    "a long choice": lambda size: _function(
        body=f"    raise {_repeated('A if b{0} else ', size)}C\n"
    ),
    "a deep target": lambda size: _function(
        body=f"    {'(' * (size // 3)}x{',)' * (size // 3)} = 1\n"
    ),
    "a long docstring": lambda size: (
        _DOCUMENTED.replace("        c: Gone.\n", _repeated("        c{0}: Gone.\n", size)).format(
            0
        )
        + _LAST
    ),
    "a long comment": lambda size: _repeated("# Say {0} words.\n", size) + _LAST,
    "deep brackets": lambda size: _function(
        body=f"    x = {'(' * (size // 2)}{')' * (size // 2)}\n"
    ),
    "open brackets": lambda size: _function(body=_repeated("    x = f({0},\n", size)),
    "open quotes": lambda size: _repeated('def f{0}():\n    """Half\n    x = 1\n', size) + _LAST,
    "white space": lambda size: _function(body=f"    x ={' ' * (size // 2)}1" + "\n" * (size // 2)),
}
