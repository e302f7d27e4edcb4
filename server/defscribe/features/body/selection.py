"""Tell a stub that is work to do from one that is empty on purpose.

Most stubs in real projects are hooks, no-op overrides and base methods. Giving one a body changes
what the program does, so a run over a whole file fills only those that are marked as unfinished.
"""

import re

from defscribe.features.body.write import end_with_comments
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.scopes import module_bindings

# A marker opens a comment, a string or a sentence, or has a colon. "The TODO list" is not one.
_TODO = re.compile(
    r"""(?:^|[#"'.;(-])\s*(?:TODO|FIXME)\b|\b(?:TODO|FIXME)\s*[:(]|#.*\b(?:TODO|FIXME)\b"""
    r"""|[#"']\s*@?(?i:todo|fixme)\s*(?:[:("']|$)|#\s*(?i:todo|fixme)\b""",
    re.MULTILINE,
)
_NO_OP_NAME = re.compile(r"(?i)(?:^|_)(?:no_?op|nop|do_?nothing)(?:_|$)|^_*dummy_*$")
_NO_OP = re.compile(
    r"\b(?:no[- ]?ops?|no operation|do(?:es|ing)? nothing|nothing to (?:do|be done)"
    r"|(?:do|does)(?: not|n't) do anything|has no effect|not (?:supported|available)|unsupported)\b"
)
_CONDITION = re.compile(r"\b(?:if|when|unless|otherwise|else|or)\b")
_ON_PURPOSE = re.compile(
    r"\b(?:intentionally|deliberately|purposely) (?:left |kept )?(?:empty|blank|silent|un|not )"
    r"|\b(?:empty|blank|silent|unimplemented) (?:on purpose|by design|intentionally|deliberately)"
    r"|\bkept (?:only |here )?for\b|\b(?:only|just) (?:here )?for (?:\w+ )?compatibility"
    r"|\b(?:be|is|are) (?:overrid+en|monkey-?patched|patched)\b|\boverride (?:this|me|it|in)\b"
    r"|\b(?:subclass|plugin)(?:es|s)? (?:must|should|may|can)\b"
    r"|^\W*(?:an? |the )?(?:optional |default |empty )?(?:hook|dummy)\b"
)


def is_work_to_do(module: Module, stub: Definition) -> bool:
    """Tell whether a stub should get a body although nobody named it."""
    notes = module.text[stub.colon : end_with_comments(module, stub)]
    if _TODO.search(notes):
        return True
    # A function that is indented is a method, a closure, or a fallback under `if` or `except`.
    if stub.header.indent or stub.decorators:
        return False
    is_replaced = len(module.namesakes(stub.name)) > 1 or stub.name in module_bindings(module)
    if is_replaced or _NO_OP_NAME.search(stub.name):
        return False
    return not (_says_it_is_empty(notes) or _says_it_is_empty(_comment_above(module, stub)))


def _says_it_is_empty(text: str) -> bool:
    for sentence in re.split(r"""[.!?]\s|"{3}|'{3}|\n\s*\n""", text.lower()):
        words = " ".join(sentence.replace("#", " ").split())
        if _ON_PURPOSE.search(words):
            return True
        # "Do nothing if the key is missing" describes one case of a function that has work to do.
        is_conditional = _CONDITION.search(words) and not re.match(r"\W*(?:a )?no[- ]?op", words)
        if _NO_OP.search(words) and not is_conditional:
            return True
    return False


def _comment_above(module: Module, stub: Definition) -> str:
    """Return the lines of comment that stand directly above a top-level function."""
    lines = []
    for line in reversed(module.text[: stub.start].removeprefix("\ufeff").splitlines()):
        if not line.startswith("#"):
            break
        lines.append(line)
    return "\n".join(reversed(lines))
