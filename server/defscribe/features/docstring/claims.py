"""Check what a model's sentence claims against the code, wherever syntax can."""

import ast
import re
from functools import cached_property

from defscribe.docstrings.outline import Entry, Part
from defscribe.features.docstring.borrowing import is_borrowed
from defscribe.models.prompts.context import DocstringContext
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.flow import flow_of, last_name
from defscribe.syntax.words import words

# A claim, and what the code must show for it. Both are patterns; the code is in lower case.
_EVIDENCE = {
    r"milliseconds?": r"milli|ms\b",
    r"seconds\b": r"sec|sleep|time\.time|monotonic",
    r"minutes?\b": r"minute",
    r"\bhours?\b": r"hour",
    r"\bbytes\b": r"byte|encode|\bb['\"]|recv|read",
    r"pixels?\b": r"pixel|px",
    r"degrees?\b": r"deg",
    r"radians?\b": r"rad",
    r"\b(?:meters?|metres?)\b": r"(?<!para)met(?:er|re)",
    r"\binch": r"inch",
    r"percent": r"percent|pct|100",
    r"\brais(?:e|es|ing)\b": r"raise|assert",
    r"\bwarn": r"warn",
    r"\blog(?:s|ged|ging)?\b": r"log",
    r"\bprint": r"print|echo|stdout",
    r"\bcach": r"cache|memo|lazy",
    r"\bsort": r"sort|order",
    r"\b(?:lowest|smallest|shortest|earliest)": r"min|\[0\]|(?:low|small|short|earli)est",
    r"\b(?:highest|largest|longest|latest)": r"max|\[-1\]|(?:high|larg|long|lat)est",
    r"\brevers": r"revers|::-1",
    r"\bunique|\bduplicate": r"uniq|dup|set\(|seen|fromkeys",
    r"\bcop(?:y|ies|ied)\b": r"copy|clone|\[:\]|replace|list\(|dict\(",
    r"\bdeprecat": r"deprecat",
    r"\blower-?case": r"lower|casefold",
    r"\bupper-?case": r"upper",
    r"\brandom": r"rand|uuid|secrets",
    r"\bthread": r"thread",
    r"\bsquared?\b": r"\*\* ?2|squar|sqrt|(\w+) ?\* ?\1\b",
    r"\basync": r"async|await",
    r"\b(?:if|unless|when|otherwise|else)\b": (
        r"\b(?:if|or|except|while|get|getattr|match|assert|is|in|not)\b"
        r"|[<>]|[=!]=|bool|\b(?:is|has)_?\w"
    ),
}
_CHECKS = [
    (re.compile(claim, re.IGNORECASE), re.compile(code)) for claim, code in _EVIDENCE.items()
]
_PASSED_TO = re.compile(
    r"(?i)\bpassed (?:on |through )?to (?:the )?`?([\w.]+)(?:` (?:and|or) `([\w.]+))?"
)
_DELEGATES_TO = re.compile(r"(?i)\bdelegat(?:es?|ing) to (?:the )?`?([\w.]+)")
_VERB_TWICE = re.compile(r"(?i)(\w+)\b.*\band (?:then )?\1\b")
_RESULT_OF = re.compile(r"(?i)\bresult of `([\w.]+)")
_NONE = re.compile(r"\bNone\b")
_YES_OR_NO = re.compile(r"(?i)(?:whether|`?true`? if|`?false`? if)\b")
_NOT_BOOLEANS = (ast.List, ast.Tuple, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.JoinedStr)


class Claims:
    """The checks for the sentences of one definition."""

    def __init__(self, definition: Definition, context: DocstringContext) -> None:
        self._definition = definition
        self._context = context
        self._flow = flow_of(definition)

    @cached_property
    def code(self) -> str:
        """All that a sentence may take its names from."""
        owner = self._definition.owner
        header = owner.source.text[owner.name_start : owner.colon] if owner else ""
        notes = " ".join(f"{note.name} {note.summary}" for note in self._context.notes)
        return f"{self._definition.code}\n{self._definition.qualified_name} {header} {notes}"

    def hold(self, slot: Entry, sentence: str) -> bool:
        """Tell whether the code bears out each claim of a sentence that can be checked."""
        neighbour = self._context.neighbour
        if neighbour and is_borrowed(self._definition, slot, sentence, neighbour):
            return False
        if not self._has_evidence(sentence):
            return False
        if slot.part == Part.PARAMETERS:
            return self._fits_parameter(slot, sentence)
        if slot.part == Part.RETURNS:
            return self._fits_result(sentence)
        return slot.part != Part.SUMMARY or self._fits_summary(sentence)

    def may_share(self, slot: Entry, sentence: str) -> bool:
        """Tell whether what the project says of a parameter elsewhere can be true of it here."""
        if not self._flow or self._definition.is_stub:
            return True
        is_unused = self._flow.is_unused(slot.name.lstrip("*"))
        return not is_unused and self._fits_parameter(slot, sentence)

    def _has_evidence(self, sentence: str) -> bool:
        code = self.code.lower()
        if any(claim.search(sentence) and not sign.search(code) for claim, sign in _CHECKS):
            return False
        # Numbers, quoted text, and names with a capital inside must be the code's own.
        exact = re.findall(r"\d+|(?<=`)[\w.]+(?=[`(])|\b[A-Za-z][a-z]*[A-Z][a-z]\w*", sentence)
        pieces = (piece for each in exact for piece in each.lower().split("."))
        return all(piece in code or piece in ("true", "false", "none") for piece in pieces)

    def _fits_parameter(self, slot: Entry, sentence: str) -> bool:
        if not self._flow:
            return not _PASSED_TO.search(sentence)
        if re.search(r"(?i)\b(?:unused|not used)\b|\Aignored", sentence):
            return False  # Where that is so, the sentence is settled without the model.
        if callees := _PASSED_TO.search(sentence):
            receivers = self._flow.receivers_of(slot.name.lstrip("*"))
            return all(_last_part(name) in receivers for name in callees.groups() if name)
        is_flag = not slot.annotation or "bool" in slot.annotation
        is_flag &= slot.default in ("", "True", "False", "None")
        if _YES_OR_NO.match(sentence) and not is_flag:
            return False
        return not _NONE.search(sentence) or "None" in self._definition.code

    def _fits_result(self, sentence: str) -> bool:
        if not self._flow or self._definition.is_stub:
            return not _RESULT_OF.search(sentence)
        results = self._flow.results
        if callee := _RESULT_OF.search(sentence):
            called = {last_name(each.func) for each in results if isinstance(each, ast.Call)}
            if callee[1].rpartition(".")[2] not in called:
                return False
        if _YES_OR_NO.match(sentence) and any(isinstance(e, _NOT_BOOLEANS) for e in results):
            return False
        return not _NONE.search(sentence) or self._may_return_none()

    def _fits_summary(self, sentence: str) -> bool:
        if self._definition.is_class:
            return True
        if sentence.startswith("Do nothing") or _VERB_TWICE.match(sentence):
            return False
        if self._definition.is_stub or not self._flow:
            return True
        callee = _DELEGATES_TO.search(sentence) or _RESULT_OF.search(sentence)
        if callee and not self._calls(_last_part(callee[1])):
            return False
        facts, said = facts_of(self._definition), words(sentence)
        if {"return", "returning"} & set(said) and not (facts.returns or facts.yields):
            return False
        if "in place" in sentence and facts.returns and "inplace" not in self.code:
            return False
        if {"yield", "yielding"} & set(said) and not facts.yields and "yield" not in self.code:
            return False
        return not re.search(r"\bor `?None\b", sentence) or self._may_return_none()

    def _calls(self, name: str) -> bool:
        return re.search(rf"(?<!def )\b{name}\(", self._definition.code) is not None

    def _may_return_none(self) -> bool:
        assert self._flow
        returns = facts_of(self._definition).returns
        if None in self._flow.results or (
            returns and re.search("None|Optional", returns.annotation)
        ):
            return True
        for result in filter(None, self._flow.results):
            if isinstance(result, ast.Call) and last_name(result.func) == "get":
                return len(result.args) == 1
            if isinstance(result, ast.Name) and f"{result.id} = None" in self._definition.code:
                return True
        return False


def _last_part(dotted_name: str) -> str:
    return dotted_name.strip(".").rpartition(".")[2]
