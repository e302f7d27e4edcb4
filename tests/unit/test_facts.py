import pytest

from defscribe.syntax.facts import Parameter, Result, facts_of
from defscribe.syntax.module import Module


def facts(text):
    return facts_of(Module(text).functions[0])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("def f(self, cls): pass", ["self", "cls"]),
        ("class C:\n def m(this, x): pass", ["x"]),
        ("class C:\n def m(self, /, x): pass", ["x"]),
        ("class C:\n def m(*args): pass", ["*args"]),
        ("class C:\n @classmethod\n def m(cls, x): pass", ["x"]),
        ("class C:\n @staticmethod\n def m(x): pass", ["x"]),
        ("class C:\n if A:\n  def m(self, x): pass", ["x"]),
        ("def f(key=lambda a, b: a, * rest: int, ** more): pass", ["key", "*rest", "**more"]),
        ("def f(*args: *Ts): pass", ["*args"]),
        ("def f[T = int](x: T): pass", ["x"]),
    ],
)
def test_parameters(text, names):
    assert [parameter.name for parameter in facts(text).parameters] == names


def test_annotations_and_defaults_come_on_one_line():
    text = (
        "def f(a: dict[\n  str,  # key\n  int,\n] = {\n '#': ( 1,\n ),\n}, b: 'C' = (1,\n)): pass"
    )
    assert facts(text).parameters == (
        Parameter("a", "dict[str, int]", "{'#': (1,)}"),
        Parameter("b", "C", "(1,)"),
    )


@pytest.mark.parametrize(
    ("text", "returns", "yields"),
    [
        ("def f(): return None", None, None),
        ("def f() -> None: return g()", None, None),
        ("def f() -> 'typing.NoReturn': exit()", None, None),
        ("def f(): return [], 1", Result("", "tuple"), None),
        ("def f(): return lambda: (yield)", Result(), None),
        ("def f():\n class C:\n  def m(self): yield 1", None, None),
        ("def f(): x = yield", None, Result()),
        ("async def f() -> t.AsyncIterator[tuple[a, b]]: yield", None, Result("tuple[a, b]")),
        ("def f() -> Generator[a, b, c]:\n yield\n return 1", Result("c"), Result("a")),
        ("def f() -> Iterator[int]: return iter(x)", Result("Iterator[int]"), None),
    ],
)
def test_results(text, returns, yields):
    assert (facts(text).returns, facts(text).yields) == (returns, yields)


@pytest.mark.parametrize(
    ("body", "raises"),
    [
        ("raise A('x') from B", ["A"]),
        ("raise (A if x else B)", ["A", "B"]),
        ("raise A().with_traceback(tb)", ["A"]),
        ("raise A.from_code(3)", ["A"]),
        ("raise Errors.make(3)", []),
        ("e = A()\n e = B()\n raise e", ["B"]),
        ("if x: e = A()\n else: e = B()\n raise e", ["A", "B"]),
        ("with suppress(LookupError): raise KeyError", []),
        ("with lock, contextlib.suppress(A): raise A", []),
        ("with suppress(B): raise A", ["A"]),
        ("try: raise A\n finally: return", []),
        ("try: raise IOError\n except OSError: pass", []),
        ("try: g()\n except Exception:\n  undo()\n  raise", []),
        ("try: raise A\n except ValueError: pass\nclass A(ValueError): pass", []),
        ("raise socket.timeout", ["socket.timeout"]),
        ("raise LAST_ERROR", []),
        ("raise error", []),
        ("error = A()\n raise error", ["A"]),
        ("assert x", []),
        ("def g(): raise A", []),
        ("try: g()\n except (A, b.B) as e: raise e", ["A", "b.B"]),
        ("try: g()\n except* A: raise", ["A"]),
        ("try: g()\n except: raise", []),
        ("try: g()\n except A as e: raise B from e", ["B"]),
        ("try: raise A\n except A: pass", []),
        ("try: raise KeyError\n except LookupError: pass", []),
        ("try: raise SystemExit\n except Exception: pass", ["SystemExit"]),
        ("try: raise A\n except B: pass", ["A"]),
        ("try: raise A\n except:\n  undo()\n  raise", ["A"]),
        ("try: g()\n except A: pass\n else: raise A", ["A"]),
    ],
)
def test_raises(body, raises):
    assert list(facts(f"def f():\n {body}\n").raises) == raises


@pytest.mark.parametrize(
    ("method", "raises"),
    [
        ("def m(self): raise NotImplementedError('Subclasses must.')", []),
        ("def m(self):\n  log()\n  raise NotImplementedError", []),
        ("@abstractmethod\n def m(self, x):\n  if x: raise NotImplementedError", []),
        ("def m(self, x):\n  if x: raise NotImplementedError", ["NotImplementedError"]),
        ("def m(self, x):\n  if x: return 1\n  raise NotImplementedError", ["NotImplementedError"]),
    ],
)
def test_a_method_that_is_there_to_be_overridden_raises_nothing(method, raises):
    assert list(facts(f"class C:\n {method}\n").raises) == raises
