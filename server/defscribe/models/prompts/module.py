"""The prompt for the summary of a file, which the model sees as an outline."""

from defscribe.models.decoding import Request
from defscribe.models.prompts.docstring import SENTENCE_TOKENS, ends_sentence
from defscribe.models.prompts.excerpts import outline_of
from defscribe.models.tokenizer import ChatTokenizer
from defscribe.syntax.module import Module

_OUTLINE_TOKENS = 280
_CHAT_LEAD = "This module"


def module_request(module: Module, name: str, tokenizer: ChatTokenizer) -> tuple[Request, str]:
    """Return the request for a module of some dotted name, and the lead of its answer."""
    code = tokenizer.clip(outline_of(module), _OUTLINE_TOKENS)
    if tokenizer.prompts < 2:
        request = (
            f"```python\n{code}\n```\nWrite a short one-line docstring for the module `{name}`."
        )
        prompt, row, lead = tokenizer.chat(request, "```python\n"), f'"""\n{_CHAT_LEAD}', _CHAT_LEAD
    else:
        prompt, row, lead = tokenizer.terse("module", f"# {name}\n{code}"), "\n", ""
    return Request(
        prompt, [tokenizer.split(row)], ends_sentence, SENTENCE_TOKENS, scored=True
    ), lead
