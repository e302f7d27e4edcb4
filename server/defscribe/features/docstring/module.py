"""A docstring for a whole file."""

import re
from pathlib import Path

from defscribe.docstrings.layout import layout_for
from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.render import literal
from defscribe.docstrings.sentences import sentence_for
from defscribe.models.decoding import Decoder
from defscribe.models.prompts.module import module_request
from defscribe.settings import Settings
from defscribe.syntax.module import Module, top_of_code
from defscribe.syntax.text import Edit
from defscribe.syntax.words import words

_LEAST_SCORE = -0.9
_MOST_NAMES = 4
_FITS_ANY_MODULE = re.compile(
    r"func|class|util|helper|provid|defin|contain|implement|module|work|with|relat|from|tool|object"
)
_LICENCE = re.compile(r"copyright|licen[cs]e|spdx|///", re.IGNORECASE)


def describe_module(module: Module, path: Path, decoder: Decoder) -> str:
    """Return one sentence about a file: the model's if it is sure, else what the file defines."""
    name = module_name(path)
    request, lead = module_request(module, name, decoder.tokenizer)
    [written] = decoder.decode(request)
    code = f"{module.text} {name}"
    text = sentence_for(Entry(Part.SUMMARY), lead + written.text, code) or ""
    is_sure = written.finished and written.score >= _LEAST_SCORE
    if text and is_sure and module.can_hold(text) and _is_grounded(text, code):
        return text
    return _what_it_defines(module)


def module_name(path: Path) -> str:
    """Return a file's dotted name, from the packages that it is in."""
    names = [] if path.stem == "__init__" else [path.stem]
    for folder in path.parents:
        if not (folder / "__init__.py").is_file():
            break
        names.insert(0, folder.name)
    return ".".join(names)


def _is_grounded(text: str, code: str) -> bool:
    """Tell whether every word of a summary is the file's own, or fits any module."""
    stems = {word[:4] for word in words(code)}
    said = [word for word in words(text) if len(word) > 3]
    return all(word[:4] in stems or _FITS_ANY_MODULE.match(word) for word in said)


def _what_it_defines(module: Module) -> str:
    names = list(dict.fromkeys(each.name for each in module.definitions if not each.parent))
    names = [f"`{name}`" for name in names if not name.startswith("_")] or [f"`{names[0]}`"]
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], "others"]
    listed = f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]
    return f"Define {listed}."


def module_docstring_edit(module: Module, summary: str, settings: Settings) -> Edit:
    """Return the edit that puts a docstring below any shebang, coding line and licence."""
    first, at = module.statements[0].start, top_of_code(module)
    if _LICENCE.search(module.text, at, first):
        at = first
    text = literal((Entry(Part.SUMMARY, text=summary),), layout_for(module, None, settings))
    return Edit(at, at, text + module.newline * (3 if module.definition_at(first) else 2))
