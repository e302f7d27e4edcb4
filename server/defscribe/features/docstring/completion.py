"""Docstring completion: the whole docstring after its quotes, or the rest of a half-written one."""

import keyword
import re
import textwrap
from dataclasses import dataclass, replace

from defscribe.docstrings.layout import Layout, layout_for
from defscribe.docstrings.outline import Docstring, Part, outline
from defscribe.docstrings.parse import Section, find_item, sections_of, style_of
from defscribe.docstrings.render import escaped, indented, render, wrap
from defscribe.docstrings.sentences import first_sentence, is_prose
from defscribe.features.docstring.fill import fill
from defscribe.features.docstring.plan import lists_facts
from defscribe.features.verify import edited_function, verified_text, verify_docstring
from defscribe.models.decoding import Decoder
from defscribe.models.prompts.context import DocstringContext
from defscribe.models.prompts.docstring import NO_CONTEXT, draft_request
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import Facts, facts_of
from defscribe.syntax.module import Module
from defscribe.syntax.text import LINE_END, Edit

_OPENING = re.compile(r"""([rRuU]?)("{3}|'{3})""")
_CODE = re.compile(
    r"^\s*(?:(?:return|raise|yield|import|pass|del|assert)\b|(?:if|for|while|with|try)\b.*:\s*$"
    r"|[\w.]+(?:\(| [-+*/]?= ))",
    re.MULTILINE,
)
_LAST_WORD = re.compile(r"\w+$")
_LEAST_FRAGMENT = 3
# Whole words that names often start with, as `theta` and `format` do.
_SMALL_WORDS = {
    "the",
    "and",
    "for",
    "all",
    "any",
    "its",
    "not",
    "one",
    "new",
    "out",
    "with",
    "from",
}


@dataclass(frozen=True)
class Draft:
    """A docstring that is being typed.

    Attributes:
        function: Its function.
        cursor: The offset of the cursor.
        typed: The text from the opening quotes to the cursor, with LF line ends.
        following: The text from the cursor to the closing quotes.
        quotes: The three quotes that open it.
        missing_quotes: Those of the closing quotes that are not there yet.
        raw: Whether it is a raw string.
    """

    function: Definition
    cursor: int
    typed: str
    following: str
    quotes: str
    missing_quotes: str
    raw: bool

    @property
    def is_blank(self) -> bool:
        """Whether it has no text yet."""
        return not (self.typed + self.following).strip()


def draft_at(module: Module, offset: int) -> Draft | None:
    """Return the docstring in which the cursor ends a line, if any. This is cheap."""
    function = module.function_at(offset)
    literal = function.docstring if function and not function.inline_body else None
    opening = _OPENING.match(module.text, literal.start) if literal else None
    if not function or not function.node or not literal or not opening or offset < opening.end():
        return None
    typed, quotes = LINE_END.sub("\n", module.text[opening.end() : offset]), opening[2]
    if literal.closed:
        following, missing = module.text[offset : literal.end - 3], ""
        if offset > literal.end - 3 or not literal.code.endswith(quotes):
            return None
    else:
        # An editor that pairs quotes may have left one or two after the cursor.
        paired = module.text[offset : module.line_end(offset)].rstrip()
        following, missing = "", quotes[len(paired) :]
        if not quotes.startswith(paired) or _CODE.search(typed.partition("\n")[2]):
            return None
    if LINE_END.split(following, 1)[0].strip() or quotes in typed or typed.endswith("\\"):
        return None
    return Draft(function, offset, typed, following, quotes, missing, opening[1] in ("r", "R"))


def whole_docstring(module: Module, draft: Draft, settings: Settings, whole: Docstring) -> str:
    """Return the text that puts a function's filled slots into a blank draft."""
    layout = _layout(module, draft, settings)
    lines = render(whole, layout)
    if layout.starts_below and "\n" not in draft.typed and len(whole) > 1:
        lines.insert(0, "")
    return _insertion(module, draft, layout, _from_blank(draft, layout, lines))


def rest_of_docstring(
    module: Module,
    draft: Draft,
    settings: Settings,
    decoder: Decoder,
    context: DocstringContext = NO_CONTEXT,
) -> str:
    """Return the text that goes on from a half-written draft; empty if there is nothing to add."""
    layout, function = _layout(module, draft, settings), _without_draft(module, draft)
    lines = _Continuation(module, function, draft, layout, decoder, context).lines()
    return _insertion(module, draft, layout, lines)


def _layout(module: Module, draft: Draft, settings: Settings) -> Layout:
    layout = layout_for(module, draft.function, settings)
    return replace(layout, style=style_of(draft.typed) or layout.style, quotes=draft.quotes)


def _from_blank(draft: Draft, layout: Layout, lines: list[str]) -> list[str]:
    """Fit lines to a cursor that has only white space before it on its line."""
    _, broke, line = draft.typed.rpartition("\n")
    if not broke or not lines or not lines[0]:
        return lines
    first = layout.indent + lines[0]
    return [first[len(line) :], *lines[1:]] if first.startswith(line) else ["", *lines]


def _insertion(module: Module, draft: Draft, layout: Layout, lines: list[str]) -> str:
    if not any(lines):
        return ""
    text = indented([escaped(line, draft.quotes, draft.raw) for line in lines], layout)
    if not LINE_END.search(draft.following):
        so_far = draft.quotes + draft.typed + text
        if "\n" in so_far or "\r" in so_far or layout.room_after(so_far + draft.quotes) < 0:
            text += layout.newline + layout.indent
    edit = Edit(draft.cursor, draft.cursor, text + draft.missing_quotes)
    verify_docstring(module, draft.function, edit)
    verified_text(module, [edit])
    return edit.text


def _without_draft(module: Module, draft: Draft) -> Definition:
    """Return the function with an empty docstring, so that prose is not taken for its code."""
    literal = draft.function.docstring
    assert literal
    end = literal.end if literal.closed else module.line_end(draft.cursor)
    function = edited_function(module, draft.function, [Edit(literal.start, end, '""')])
    function.decorators = []
    function.decorator_names = draft.function.decorator_names
    function.parent = draft.function.parent
    return function


@dataclass(frozen=True)
class _Continuation:
    module: Module
    function: Definition
    draft: Draft
    layout: Layout
    decoder: Decoder
    context: DocstringContext

    def lines(self) -> list[str]:
        """Return the rest of the cursor's line, and then whole lines without their indentation."""
        above, _, line = self.draft.typed.rpartition("\n")
        if self.draft.following.strip():
            return self._finish_sentence()
        if not above.strip():
            return self._finish_sentence() + self._sections(self.draft.typed)

        rest = self._sections(above)
        if not line.strip():
            after_gap = not above.rpartition("\n")[2].strip()
            rest = rest[1:] if after_gap and rest[:1] == [""] else rest
            return _from_blank(self.draft, self.layout, rest)
        # The cursor's line may be the start of a heading or entry that is due anyway.
        for index, due in enumerate(rest):
            if due.lstrip().startswith(line.lstrip()):
                return [due.lstrip()[len(line.lstrip()) :], *rest[index + 1 :]]
        return self._finish_sentence() + self._sections(self.draft.typed)

    def _missing(self, typed: str) -> Docstring:
        """Return the entries that are not in a text and that can follow it."""
        sections, last = self._parsed(typed), self._last_part(typed)
        return tuple(
            entry
            for entry in outline(
                facts_of(self.function) if lists_facts(self.draft.function) else Facts()
            )
            if entry.part >= last and not find_item(sections, entry)
            if entry.part != Part.SUMMARY
        )

    def _parsed(self, typed: str) -> list[Section]:
        return sections_of(typed.split("\n"))

    def _last_part(self, typed: str) -> Part:
        parts = [section.part for section in self._parsed(typed) if section.part]
        return parts[-1] if parts else Part.SUMMARY

    def _sections(self, typed: str) -> list[str]:
        filled = fill(self.module, self.function, self._missing(typed), self.decoder, self.context)
        return render(filled, self.layout, self._last_part(typed))

    def _finish_sentence(self) -> list[str]:
        typed, layout = self.draft.typed, self.layout
        line = typed.rpartition("\n")[2]
        if (
            not line.strip()
            or line.rstrip()[-1] in ".!?"
            or line.lstrip().startswith((">>>", "..."))
        ):
            return [""]
        first, _, below = typed.partition("\n")
        text = f"{first.strip()}\n{textwrap.dedent(below)}" if below else first
        if not (more := self._rest_of_sentence(text, line)):
            return [""]
        head = line.removeprefix(layout.indent) if "\n" in typed else layout.quotes + line
        hanging = head[: len(head) - len(head.lstrip())]
        if self._last_part(typed) != Part.SUMMARY and re.match(r"\s*:?[^:]+:", head):
            hanging += layout.step
        glued, *words = (more + ".").split(" ")
        first, *rest = wrap(head.rstrip() + glued, [w for w in words if w], hanging, layout)
        return [first[len(head) :], *rest]

    def _rest_of_sentence(self, text: str, line: str) -> str:
        """Return what ends the last sentence of a text, without the full stop; or nothing."""
        started = _LAST_WORD.search(line)
        fragment = started[0] if started else ""
        ending = _ending_in_code(fragment, self.function.code)
        for temperature in (0, 0.6):
            more = self._continued(text + ending, temperature)
            if more is None or (more[:1].isalnum() and (ending or not fragment)):
                continue
            # A model has hardly seen a word cut at that letter, and may make one up. It then
            # writes the word again from its start, and has to agree with what was typed.
            if more[:1].isalnum() and not self._starts_with_known_word(fragment + more):
                again = self._continued(text.removesuffix(fragment), temperature) or ""
                if not again.lstrip().startswith(fragment):
                    continue
                more = again.lstrip().removeprefix(fragment)
            more = ending + more
            joins = more.startswith(" ") or not line[-1].isspace()
            sentence = line.split(":")[-1].strip() + more
            is_fit = is_prose(sentence, self.function.code + self.draft.typed)
            if more and joins and is_fit and self.module.can_hold(more):
                return more
        return ""

    def _starts_with_known_word(self, text: str) -> bool:
        """Tell whether a text's first word is common enough to have a token of its own."""
        word = re.split(r"\W", text)[0]
        return len(self.decoder.tokenizer.split(f" {word.lower()}")) == 1

    def _continued(self, text: str, temperature: float) -> str | None:
        request = draft_request(self.function, text, self.decoder.tokenizer, temperature)
        [written] = self.decoder.decode(request)
        if not written.finished:
            return None
        return (first_sentence(written.text + "\n\n") or "").rstrip(". ")


def _ending_in_code(fragment: str, code: str) -> str:
    """Return the letters that make a half-typed word into the one name in the code that fits."""
    if len(fragment) < _LEAST_FRAGMENT or fragment.lower() in _SMALL_WORDS:
        return ""
    fitting = {name for name in re.findall(r"\w+", code) if name.startswith(fragment)}
    fitting = {name for name in fitting if not keyword.iskeyword(name)}
    return fitting.pop().removeprefix(fragment) if len(fitting) == 1 else ""
