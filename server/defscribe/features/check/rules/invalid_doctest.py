"""The rule `invalid-doctest`."""

import re
from collections.abc import Iterator

from defscribe.docstrings.written import PLACEHOLDER
from defscribe.features.check.rule import Fault, Rule, Subject
from defscribe.syntax.compiling import parse_python
from defscribe.syntax.fragment import Fragment

# An example's code, as doctest finds it. That module is slow to import.
_EXAMPLE = re.compile(r"(?m)^ *>>>.*(?:\n *\.\.\..*)*")
_PROMPT = re.compile(r"(?m)^ *(?:>>>|\.\.\.) ?")
_NO_SPACE = re.compile(r"(?m)^ *(?:>>>|\.\.\.)[^\s>.]")
# A skipped example, a command of IPython's, or an ellipsis for what is left out.
_NOT_MEANT_TO_RUN = re.compile(r"\+SKIP|\A\s*[%!]|\?\s*\Z|\.\.\.|<\w[\w ]*>")
_EXPECTS_ERROR = re.compile(r"(?:\n(?! *>>>).+)*\n *(?:Syntax|Indentation|Tab)Error")


def _find(subject: Subject) -> Iterator[Fault]:
    literal = subject.definition.docstring
    if not literal or ">>>" not in literal.code:
        return
    for number, example in enumerate(_EXAMPLE.finditer(literal.value)):
        code = _PROMPT.sub("", example[0]) + "\n"
        if _NO_SPACE.search(example[0]):
            complaint = "has an example with no space after its prompt"
        elif _is_invalid(code) and not _EXPECTS_ERROR.match(literal.value, example.end()):
            complaint = "has an example that is not valid Python"
        else:
            continue
        prompts = [n for n, line in enumerate(subject.written.bare) if line.lstrip()[:3] == ">>>"]
        yield Fault(complaint, prompts[number] if number < len(prompts) else None)
        return  # One slip often breaks the examples after it too.


def _is_invalid(code: str) -> bool:
    if parse_python(code) or _NOT_MEANT_TO_RUN.search(code) or PLACEHOLDER.search(code):
        return False
    # The example may be for a newer Python than ours, but none allows such indentation.
    is_cut_wrongly = code[0].isspace() or code.rstrip().endswith(":")
    return is_cut_wrongly or Fragment(code).root.has_error


RULE = Rule(
    name="invalid-doctest",
    summary="a `>>>` example does not parse",
    reason="""
    It fails for whoever copies it, and under `doctest`.

    Nothing is run. An example is not reported if it has `# doctest: +SKIP`, expects a
    `SyntaxError`, or has a placeholder. Only the first in a docstring is reported.
    """,
    hint="mend the example; its further lines start with `... `",
    example='''
    def double(n):
        """Return twice a number.

        >>> double(2
        4
        """
        return 2 * n
    ''',
    mended='''
    def double(n):
        """Return twice a number.

        >>> double(2)
        4
        """
        return 2 * n
    ''',
    find=_find,
)
