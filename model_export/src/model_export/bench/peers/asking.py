"""What a peer is asked."""

import re
from dataclasses import dataclass

from defscribe.models.prompts.excerpts import in_class
from defscribe.syntax.definitions import Definition

_LONGEST_CODE = 4000


@dataclass(frozen=True)
class Question:
    """A prompt in ChatML, and a pattern at which its answer is over."""

    prompt: str
    end: str
    max_tokens: int

    def is_answered(self, text: str) -> bool:
        """Tell whether enough has been written."""
        return bool(re.search(self.end, text))


def docstring_question(function: Definition) -> Question:
    """Ask for the text between a function's triple quotes."""
    code = function.excerpt(function.start, function.end)[:_LONGEST_CODE]
    request = (
        f"Write a short Google-style docstring for this Python function.\n\n```python\n{code}\n```"
    )
    header = function.excerpt(function.header.start, function.colon)
    return Question(_chat(request, f'{header}\n    """'), '"""', 256)


def body_question(function: Definition) -> Question:
    """Ask for what follows a stub's docstring."""
    assert function.docstring
    stub = function.excerpt(function.header.start, function.docstring.end)[:_LONGEST_CODE]
    request = f"Implement the Python function `{function.name}`."
    def_indent = 4 if function.owner else 0
    dedented_line = rf"\n {{0,{def_indent}}}[^\s)\]}}]"
    return Question(_chat(request, in_class(function.owner, [stub])), dedented_line, 320)


def _chat(request: str, code: str) -> str:
    return f"<|im_start|>user\n{request}<|im_end|>\n<|im_start|>assistant\n```python\n{code}"
