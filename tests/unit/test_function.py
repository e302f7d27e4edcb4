import pytest

from defscribe.features.body.from_comment import function_edits, request_at, write_function
from defscribe.settings import Settings
from defscribe.syntax.module import Module
from support import cursor


def written(marked, model):
    text, offset = cursor(marked)
    module = Module(text)
    request = request_at(module, offset)
    function = write_function(module, request, Settings(), model)
    return module.edited(function_edits(module, request, function, Settings()))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_function_goes_below_its_comment_under_a_free_name(scripted, newline):
    model = scripted(
        " root(x):\n", " square_root(x: Number) -> float:\n", "\n    return math.sqrt(x)\n"
    )
    marked = "root = 1\n\n# take the $0square\n# root\n\ny = 2\n"
    assert written(marked.replace("\n", newline), model) == (
        "import math\n\nroot = 1\n\n# take the square\n# root\ndef square_root(x) -> float:\n"
        '    """Take the square root."""\n    return math.sqrt(x)\n\ny = 2\n'
    ).replace("\n", newline)


def test_in_a_class_it_is_a_method(scripted):
    marked = "class C:\n\tx = 1\n\t# give$0 back x"
    assert written(marked, scripted(" get(self):\n", "\n        return self.x\n")).endswith(
        '\t# give back x\n\tdef get(self):\n\t\t"""Give back x."""\n\t\treturn self.x'
    )


@pytest.mark.parametrize(
    ("comment", "function", "method"),
    [
        ("Deposit some money", "deposit(account, amount: int)", "deposit(self, amount: int)"),
        ("Tell if it is empty", "is_empty(balance)", "is_empty(self)"),
        ("Set the new balance", "set_balance(balance)", "set_balance(self, balance)"),
    ],
)
@pytest.mark.parametrize("member", ["balance = 0", "def __init__(self): self.balance = 0"])
def test_a_method_is_made_from_a_function_when_the_model_starts_with_init(
    scripted, member, comment, function, method
):
    body = "\n        return self.balance\n"
    model = scripted(" __init__(self):\n", f" {function}:\n", body, body)
    text = written(f"class BankAccount:\n    {member}\n\n    # $0{comment}\n", model)
    assert f"    # {comment}\n    def {method}:\n" in text


@pytest.mark.parametrize(
    "marked",
    [
        "# about$0 the next line\nx = 1",
        "x = 1  # a b$0 c",
        "def f():\n    # a b$0 c\n\n    return 1",
        "def f():\n    x = 1\n    # a b$0 c",
        "x = '''\n# a b$0 c\n\n'''",
        "if x:\n    # a b$0 c\n",
        "#!/usr/bin/env$0 python -u\n",
        "# $0imports\n",
    ],
)
def test_where_no_function_is_offered(marked):
    text, offset = cursor(marked)
    assert request_at(Module(text), offset) is None
