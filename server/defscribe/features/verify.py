"""The last check before an edit reaches a file."""

import ast
from collections.abc import Sequence

from defscribe.errors import LeftAloneError, UnusableOutputError
from defscribe.syntax.compiling import compiles, parse_python
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit


def edited_function(module: Module, function: Definition, edits: Sequence[Edit]) -> Definition:
    """Return a function as it is after edits within it, taken alone.

    Looking at one function keeps the check working when the rest of the file is half-typed or
    written for a newer Python.
    """
    start = function.header.start
    end = max([function.end, *(edit.end for edit in edits)])
    margin = f"if 1:\n{function.header.indent}" if function.header.indent else ""
    shift = len(margin) - start
    moved = [Edit(edit.start + shift, edit.end + shift, edit.text) for edit in edits]
    return Module(Module(margin + module.text[start:end]).edited(moved)).definitions[0]


def verify_docstring(module: Module, function: Definition, edit: Edit) -> None:
    """Check that an edit gives a function a docstring and leaves its code as it was.

    Raises:
        UnusableOutputError: If it does not.
        LeftAloneError: If doctest would find other examples in the docstring than before.
    """
    before, after = (edited_function(module, function, edits) for edits in ([], [edit]))
    old_code, new_code = _without_docstring(before), _without_docstring(after)
    is_closed = after.docstring and after.docstring.closed
    if not is_closed or not after.is_documented or old_code not in (None, new_code):
        raise UnusableOutputError(f"a docstring cannot be put into `{function.name}` safely")
    is_rewritten = before.is_documented and edit.end > edit.start
    if is_rewritten and _examples(before) != _examples(after):
        raise LeftAloneError(
            f"the docstring of `{function.name}` is left as it is, since its examples would change"
        )


def verified_text(module: Module, edits: Sequence[Edit]) -> str:
    """Return a file's text after edits.

    Raises:
        UnusableOutputError: If the file compiled before them and does not after them.
    """
    text = module.edited(edits)
    if not compiles(text) and compiles(module.text):
        raise UnusableOutputError("the edit would stop the file from compiling, so it was not made")
    return text


def _without_docstring(function: Definition) -> str | None:
    if not (tree := parse_python(function.source.text)):
        return None
    node = next(
        n
        for n in ast.walk(tree)
        if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
    )
    if ast.get_docstring(node) is not None:
        del node.body[0]
    try:
        return ast.dump(tree)
    except RecursionError:
        return None


def _examples(function: Definition) -> list[tuple[str, str]] | None:
    """Return the code and output of each doctest; None if doctest cannot read them."""
    if not function.docstring or ">>>" not in function.docstring.value:
        return []
    import doctest  # It is slow to import, and few docstrings need it.

    try:
        examples = doctest.DocTestParser().get_examples(function.docstring.value)
    except ValueError:
        return None
    return [(example.source, example.want) for example in examples]
