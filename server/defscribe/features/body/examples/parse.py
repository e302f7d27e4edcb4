"""Read a docstring's `>>>` examples with doctest's parser."""

import ast
import doctest
import textwrap
import warnings

from defscribe.features.body.examples.verdict import UntestableError


def examples_in(docstring: str) -> list[doctest.Example]:
    """Return the examples that doctest would run, which leaves out those marked `+SKIP`.

    Raises:
        UntestableError: If one of them is not valid, or no body could pass it.
    """
    try:
        examples = doctest.DocTestParser().get_examples(docstring, "the function")
    except ValueError as error:
        raise UntestableError(f"doctest cannot read the examples: {error}") from error
    examples = [example for example in examples if not example.options.get(doctest.SKIP)]
    for example in examples:
        _check(example)
    return examples


def quoted(code: str) -> str:
    """Return the start of some code on one line, for a message."""
    return f"`{textwrap.shorten(code, 80, placeholder=' ...')}`"


def _check(example: doctest.Example) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(example.source, "<example>", "single", dont_inherit=True)
            statement = ast.parse(example.source).body[-1]
    except (SyntaxError, ValueError, RecursionError) as error:
        raise UntestableError(f"the example {quoted(example.source)} does not parse") from error
    is_comparison = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Compare)
    if is_comparison and not example.want:
        raise UntestableError(f"the example {quoted(example.source)} needs `True` on the next line")
