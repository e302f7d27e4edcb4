"""Examples of authors' sentences, made by the code that makes the server's prompts.

A target leaves out its full stop, which the server adds: that is one step of decoding less.
"""

import random
import re
from dataclasses import replace

from defscribe.docstrings.layout import Layout
from defscribe.docstrings.outline import Docstring, Entry, Part, outline
from defscribe.docstrings.parse import style_of
from defscribe.docstrings.render import render
from defscribe.docstrings.sentences import sentence_for
from defscribe.features.docstring.borrowing import is_borrowed
from defscribe.features.docstring.context import (
    ProjectView,
    extra_words,
    summary_of,
    without_roles,
)
from defscribe.index.texts import first_paragraph, search_text
from defscribe.models.prompts.context import DocstringContext, Neighbour
from defscribe.models.prompts.docstring import draft_request, slots_request
from defscribe.models.prompts.module import module_request
from defscribe.models.prompts.wordings import PLAIN, UNGROUNDED, Cue, TerseWording
from defscribe.models.tokenizer import END_OF_TURN, ChatTokenizer
from defscribe.settings import STYLES
from defscribe.syntax.classes import class_facts
from defscribe.syntax.decorators import is_property
from defscribe.syntax.definitions import Definition, DocstringLiteral
from defscribe.syntax.facts import facts_of
from defscribe.syntax.words import words
from model_export.corpus.build import record_of
from model_export.generator.example import Example, Row, Workspace
from model_export.generator.targets import says_only, target_for, written_for

_MOST_SLOTS = 11
_NAME_ONLY_SHARE = 0.3
_UNGROUNDED_WEIGHT = 0.5
_MOST_UNGROUNDED_WORDS = 24
_NOT_A_SUMMARY = re.compile(r"(?i)copyright|licen[cs]e|author|[=~-]{3}|\.py\b|\w\.\w+\.\w")


def alone(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make an example of all a function's slots; half of them have no notes either."""
    if not _is_documented_function(function):
        return None
    context = ProjectView(None, path, workspace.modules[path], function).context()
    if workspace.chance.random() < 0.5:
        context = DocstringContext()
    return _slots(workspace, function, without_own_note(context, function))


def with_neighbour(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make one with the neighbour that the index finds."""
    if not _is_documented_function(function):
        return None
    context = ProjectView(workspace.index, path, workspace.modules[path], function).context()
    return (
        _slots(workspace, function, without_own_note(context, function))
        if context.neighbour
        else None
    )


def update(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make one in which the function's own summary is shown, and its other slots are asked for."""
    if not _is_documented_function(function) or not style_of(_docstring(function)):
        return None
    context = ProjectView(workspace.index, path, workspace.modules[path], function).context()
    return _slots(workspace, function, context, with_summary=False)


def misled(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make one beside a function whose name differs in one word, as `open` does from `close`."""
    if not _is_documented_function(function):
        return None
    own = words(function.name)
    for other in workspace.modules[path].functions:
        theirs = words(other.name)
        if len(own) != len(theirs) or len({*own} ^ {*theirs}) != 2:
            continue
        # Its summary must say what its name does, or copying it would mislead nobody.
        marks, summary = {*theirs} - {*own}, summary_of(other)
        if marks & set(words(summary)) - set(words(summary_of(function))) and len(summary) < 120:
            neighbour = Neighbour(
                other.name,
                f"{summary}.",
                is_very_near=workspace.chance.random() < 0.6,
                extra_words=extra_words(search_text(other), search_text(function)),
            )
            return _slots(workspace, function, DocstringContext(neighbour=neighbour))
    return None


def of_class(workspace: Workspace, path: str, owner: Definition) -> Example | None:
    """Make an example of a class's slots."""
    if not owner.is_class or not owner.is_documented or not owner.node:
        return None
    return _slots(workspace, owner, DocstringContext())


def of_module(workspace: Workspace, path: str, definition: Definition) -> Example | None:
    """Make an example of a file's summary."""
    module = workspace.modules[path]
    if definition is not module.definitions[0] or not module.has_docstring:
        return None
    first = module.statements[0]
    literal = DocstringLiteral(first.start, first.end, module.text[first.start : first.end], True)
    written = first_paragraph(literal.value)
    name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    request, _ = module_request(module, name, workspace.tokenizer)
    context = f"utilities functions classes {workspace.text_of(request.prompt)}"
    text = target_for(written, Entry(Part.SUMMARY), context, is_thing=True)
    if not text or _NOT_A_SUMMARY.search(written):
        return None
    return Example(request.prompt, [Row(request.rows[0], workspace.ending(text.strip(" .")))])


def half_written(workspace: Workspace, path: str, function: Definition) -> Example | None:
    """Make an example of a docstring, in any style, that stops somewhere in a sentence."""
    if not _is_documented_function(function) or not (fit := fit_entries(function)):
        return None
    chance = workspace.chance
    *before, last = fit[: chance.randint(1, min(len(fit), 3))]
    entries = (*before, replace(last, default=""))
    text = "\n".join(render(entries, plain_layout(chance.choice(STYLES))))
    start = text.rfind(last.text)
    if start < 0:
        return None
    cut = start + chance.randrange(len(last.text) - 3)
    if chance.random() < 0.7:
        cut = max(text.rfind(" ", start, cut), start)
    typed = text[:cut].rstrip()
    rest = text[len(typed) : start + len(last.text) - 1]
    if not typed or "\n" in rest:
        return None
    request = draft_request(function, typed, workspace.tokenizer)
    return Example(request.prompt, [Row(request.rows[0], workspace.ending(rest))])


def plain_layout(style: str) -> Layout:
    """Return the layout of a docstring at the margin whose lines are never wrapped."""
    return Layout(style, line_length=1000)


def fit_entries(function: Definition) -> Docstring:
    """Return the entries of a function's docstring that are fit, if its summary is."""
    code, entries = record_of(function).source(docstring=False), []
    for slot in outline(facts_of(function)):
        if text := target_for(written_for(_docstring(function), slot), slot, code):
            entries.append(replace(slot, text=text))
    return tuple(entries) if entries and entries[0].part == Part.SUMMARY else ()


def without_own_note(context: DocstringContext, function: Definition) -> DocstringContext:
    """Return the context that a function would have if it had no docstring yet."""
    notes = tuple(note for note in context.notes if note.name != function.name)
    return replace(context, notes=notes)


def slot_rows(
    name: str, texts: dict[Cue, str], tokenizer: ChatTokenizer, chance: random.Random
) -> list[Row]:
    """Return a row for each sentence. The server pads its cues to one length, so these are too."""
    wording = TerseWording(tokenizer)
    cues = [tokenizer.split(wording.row(name[:80], cue).removesuffix(" ")) for cue in texts]
    length, blank = max(map(len, cues)) + chance.choice([0, 0, 1, 2, 4]), tokenizer.split("\n")
    return [
        Row(
            blank * (length - len(tokens)) + tokens,
            [*tokenizer.split(" " + text.strip(" .")), END_OF_TURN],
            _UNGROUNDED_WEIGHT if cue.kind == UNGROUNDED else 1,
        )
        for tokens, (cue, text) in zip(cues, texts.items(), strict=True)
    ]


def _is_documented_function(function: Definition) -> bool:
    return not function.is_class and function.is_documented and bool(function.node)


def _slots(
    workspace: Workspace,
    definition: Definition,
    context: DocstringContext,
    with_summary: bool = True,
) -> Example | None:
    docstring, chance, tokenizer = _docstring(definition), workspace.chance, workspace.tokenizer
    if definition.is_class:
        slots = outline(class_facts(definition, with_initializer=chance.random() < 0.7))
    else:
        slots = outline(facts_of(definition))
        definition = record_of(definition).parsed()[1]
    prompt = slots_request(definition, [Cue(slots[0])], tokenizer, context).prompt
    shown, neighbour = workspace.text_of(prompt), context.neighbour
    is_thing = definition.is_class or is_property(definition)
    kind = PLAIN if definition.is_class else chance.choice(workspace.authors_kinds)
    texts = {}
    for slot in slots[:_MOST_SLOTS] if with_summary else slots[1:_MOST_SLOTS]:
        if slot.part == Part.RAISES or not (written := written_for(docstring, slot)):
            continue
        text = target_for(written, slot, shown, is_thing, neighbour.summary if neighbour else "")
        if text and not (neighbour and is_borrowed(definition, slot, text, neighbour)):
            is_telling = not says_only(text, slot.name or definition.name)
            if is_telling or chance.random() < _NAME_ONLY_SHARE:
                texts[Cue(slot, kind=kind)] = text
        elif text := _ungrounded(slot, written, shown):
            texts[Cue(slot, kind=UNGROUNDED)] = text
    return Example(prompt, slot_rows(definition.name, texts, tokenizer, chance)) if texts else None


def _ungrounded(slot: Entry, written: str, shown: str) -> str | None:
    """Return an author's sentence if it is clean and short, whatever the prompt shows."""
    text = sentence_for(slot, without_roles(written), shown)
    is_fit = text and text.isascii() and len(text.split()) <= _MOST_UNGROUNDED_WORDS
    return text if is_fit else None


def _docstring(definition: Definition) -> str:
    return definition.docstring.value if definition.docstring else ""
