"""The prompt for a `def` line: what the function is for, and `def` as the start of the reply."""

from defscribe.models.decoding import Request
from defscribe.models.prompts.excerpts import in_class
from defscribe.models.tokenizer import ChatTokenizer
from defscribe.syntax.definitions import Definition

_PURPOSE_TOKENS = 330
_HEADER_TOKENS = 60
_SAMPLES = 4


def header_request(
    purpose: str, owner: Definition | None, tokenizer: ChatTokenizer, temperature: float
) -> Request:
    """Return the request for the rest of a `def` line, for a function with some purpose."""
    kind = "method" if owner else "function"
    request = f"Write a Python {kind}: {tokenizer.clip(purpose, _PURPOSE_TOKENS)}"
    *prompt, last = tokenizer.chat(request, f"```python\n{in_class(owner, ['def'])}")
    rows = [[last]] * (_SAMPLES if temperature else 1)
    return Request(prompt, rows, lambda _, text: "\n" in text, _HEADER_TOKENS, temperature)
