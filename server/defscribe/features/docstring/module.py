"""A docstring for a whole file."""

import re
from pathlib import Path

from defscribe.docstrings.layout import layout_for
from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.render import literal
from defscribe.docstrings.sentences import sentence_for
from defscribe.errors import UnusableOutputError
from defscribe.models.decoding import Decoder
from defscribe.models.prompts.docstring import module_request
from defscribe.settings import Settings
from defscribe.syntax.module import Module, top_of_code
from defscribe.syntax.text import Edit

_LICENCE = re.compile(r"copyright|licen[cs]e|spdx|///", re.IGNORECASE)


def describe_module(module: Module, path: Path, decoder: Decoder) -> str:
    """Return one sentence about a file.

    Raises:
        UnusableOutputError: If the model wrote none that is fit.
    """
    for temperature in (0, 0.6, 0.8):
        for written in decoder.decode(module_request(module, path, decoder.tokenizer, temperature)):
            text = sentence_for(
                Entry(Part.SUMMARY), f"This module{written.text}", module.text + path.stem
            )
            if written.finished and text and module.can_hold(text):
                return text
    raise UnusableOutputError(f"the model wrote nothing usable for the docstring of {path.name}")


def module_docstring_edit(module: Module, summary: str, settings: Settings) -> Edit:
    """Return the edit that puts a docstring below any shebang, coding line and licence."""
    first, at = module.statements[0].start, top_of_code(module)
    if _LICENCE.search(module.text, at, first):
        at = first
    text = literal((Entry(Part.SUMMARY, text=summary),), layout_for(module, None, settings))
    return Edit(at, at, text + module.newline * (3 if module.definition_at(first) else 2))
