"""The prompt for a body: the imports, the class, and the stub as the start of the reply."""

import re
from collections.abc import Callable, Iterator

from defscribe.models.decoding import Request
from defscribe.models.prompts.context import Neighbour
from defscribe.models.prompts.excerpts import excerpt, in_class
from defscribe.models.tokenizer import ChatTokenizer
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.module import Module
from defscribe.syntax.scopes import IMPORT, attributes_of, module_bindings, top_level

_BODY_TOKENS = 320
# A sample that runs this long is nearly never right.
_SAMPLE_TOKENS = 200
_DOCSTRING_TOKENS = 330
_CONTEXT_TOKENS = 100
_MAX_HELPERS = 200
# These bound the server's memory. A prompt token takes more of it than a generated token does.
_PROMPT_TOKENS = 440
_ROW_TOKENS = 700


def body_request(
    module: Module,
    function: Definition,
    tokenizer: ChatTokenizer,
    samples: int = 0,
    neighbour: Neighbour | None = None,
    is_hopeless: Callable[[str], bool] = lambda lines: False,
) -> Request:
    """Return the request for one greedy body, or for a number of sampled ones.

    Decoding of a row stops early once `is_hopeless` is true of its complete lines.
    """

    def is_done(_: int, text: str) -> bool:
        if body_in(function, text) is not None or is_looping(text):
            return True
        ends_line = text.rstrip(" ").endswith("\n")
        return ends_line and is_hopeless(finished_body(function, text) or "")

    for tokens in _prompts(module, function, tokenizer, neighbour):
        if len(tokens) <= _PROMPT_TOKENS:
            break
    *prompt, last = tokens
    return Request(
        prompt,
        [[last]] * max(samples, 1),
        is_done,
        min(_SAMPLE_TOKENS if samples else _BODY_TOKENS, _ROW_TOKENS - len(tokens)),
        temperature=0.7 if samples else 0,
        scored=True,
    )


def body_in(function: Definition, text: str) -> str | None:
    """Return the body in a completion, at the margin, or None if the model has not left it yet."""
    indent = " " * (8 if function.owner else 4)
    for end in re.finditer(rf"\n(?!{indent}) *[^\s)\]}}]", text):
        if text.count('"""', 0, end.start()) % 2 == 0:
            lines = text[: end.start()].split("\n")[1:]
            return "\n".join(line.removeprefix(indent).rstrip() for line in lines).strip("\n")
    return None


def finished_body(function: Definition, text: str) -> str | None:
    """Return the body in a completion that has ended, or None if it ends inside a string."""
    # Any line at the margin marks the end of the body.
    return body_in(function, text + "\nend")


def is_looping(text: str) -> bool:
    """Tell whether the last whole line of a completion is one that keeps coming back."""
    *lines, _ = (line.strip() for line in text.split("\n"))
    return bool(lines) and len(lines[-1]) > 12 and lines.count(lines[-1]) > 3


def _prompts(
    module: Module, function: Definition, tokenizer: ChatTokenizer, neighbour: Neighbour | None
) -> Iterator[list[str]]:
    """Yield ever shorter prompts: with all the context, then with less, then the stub alone."""
    owner, stub = function.owner, _stub(function, tokenizer)
    state = ""
    if owner:
        init = module.named(f"{owner.qualified_name}.__init__")
        if init and init is not function:
            state = excerpt(init, _CONTEXT_TOKENS, tokenizer)
        else:
            state = _whole_lines(_fields(owner), tokenizer)
    if helpers := _whole_lines(_helpers(module, function), tokenizer):
        helpers = f" These exist already, if you need them:\n{helpers}"
    example = ""
    if neighbour:
        example = f"# {neighbour.summary}\n{neighbour.code}"
        example = f"\nAnother function of this project:\n```python\n{example}\n```"

    def prompt(example: str, imports: str, helpers: str, state: str) -> list[str]:
        members = in_class(owner, filter(None, [state, stub]))
        code = "\n\n\n".join(filter(None, [imports, members]))
        request = f"Implement the Python function `{function.name[:80]}`.{helpers}{example}"
        return tokenizer.chat(request, f"```python\n{code}")

    imports = _whole_lines(_imports(module), tokenizer)
    yield prompt(example, imports, helpers, state)
    yield prompt("", imports, helpers, state)
    yield prompt("", "", helpers, state)
    yield prompt("", "", "", state)
    yield prompt("", "", "", "")


def _stub(function: Definition, tokenizer: ChatTokenizer) -> str:
    decorators = sorted(function.decorator_names & {"staticmethod", "classmethod", "property"})
    header = tokenizer.clip(function.excerpt(function.header.start, function.colon), 200)
    # A stub's comments specify it too, so they are added to its docstring.
    after = function.docstring.end if function.docstring else function.colon
    comments = re.findall(r"#\s*(?:TODO\W*)?(\w.*)", function.excerpt(after, function.end))
    own_text = function.docstring.value.expandtabs(4) if function.docstring else ""
    about = "\n".join(filter(None, [own_text, *comments]))
    about = about or function.name.replace("_", " ").strip()
    about = tokenizer.clip(about, _DOCSTRING_TOKENS).replace('"""', "'''")
    docstring = re.sub(r"(?m)^(?=.)", "    ", f'"""\n{about}\n"""')
    return "\n".join([*(f"@{name}" for name in decorators), header, docstring])


def _imports(module: Module) -> list[str]:
    lines = (module.text[line.start : line.end] for line in top_level(module))
    return [
        " ".join(line.split()) for line in lines if IMPORT.match(line) and "__future" not in line
    ]


def _fields(owner: Definition) -> list[str]:
    direct = (line for line in owner.body if line.indent == owner.body[0].indent)
    lines = (owner.excerpt(line.start, line.end) for line in direct)
    return [line for line in lines if re.match(r"\w+ ?[:=].*\Z", line)]


def _helpers(module: Module, function: Definition) -> list[str]:
    """List what the body could use: what the stub mentions first, then what is nearest."""
    owner = function.owner
    others = [
        each
        for each in module.definitions
        if each.parent in (None, owner) and each.name != function.name and not each.is_stub
        if each is not owner and not each.name.startswith("__")
    ]
    others.sort(key=lambda each: abs(each.start - function.start))
    lines = [f"self.{name}" for name in attributes_of(owner)] if owner else []
    for other in others:
        lines.append(_usage(other))
        if len(lines) > _MAX_HELPERS:
            break
    lines += [name for name in module_bindings(module) if name.isupper()]
    words = set(re.findall(r"\w+", function.code))
    return sorted(lines, key=lambda line: line.partition("(")[0].split(".")[-1] not in words)


def _usage(definition: Definition) -> str:
    """Return how a body would refer to a definition, such as `self.area(scale)`."""
    name = f"self.{definition.name}" if definition.parent else definition.name
    if definition.is_class or "property" in definition.decorator_names:
        return name
    return f"{name}({', '.join(parameter.name for parameter in facts_of(definition).parameters)})"


def _whole_lines(lines: list[str], tokenizer: ChatTokenizer) -> str:
    """Return as many of the first lines as the budget for one piece of context holds."""
    return tokenizer.clip("\n".join([*lines, ""]), _CONTEXT_TOKENS).rpartition("\n")[0]
