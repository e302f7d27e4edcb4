"""Update a docstring: what it lacks or has too much of, and how it reads once that is mended."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from defscribe.docstrings import merge
from defscribe.docstrings.layout import Layout, place_of_initializer
from defscribe.docstrings.outline import MAX_ENTRIES, Docstring, Entry, Part, outline
from defscribe.docstrings.parse import RESULTS, items_of, style_of
from defscribe.docstrings.review import Review, review
from defscribe.docstrings.signature import Signature, signature_of
from defscribe.docstrings.written import PLACEHOLDER, Written, read_written
from defscribe.errors import LeftAloneError
from defscribe.features.docstring.plan import lists_facts, takes_sections
from defscribe.syntax.decorators import is_property, unknown_decorator
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.module import Module

# A result that is described in a form that is not a section, as in "Returns: the sum".
_RESULT_IN_PROSE = re.compile(
    r"(?im)^\s*[@:\\*]*(?:returns?|yields?|rtype)\**(?: value)?\s*(?::|--? |$)|^\s*[@\\]return"
    r"|\n\s*\n\s*(?-i:Returns|Yields) "
)
_FORMAT_MARKS = re.compile(r"[{}%$]")


@dataclass(frozen=True)
class Revision:
    """What is to be done to a docstring that is there.

    Attributes:
        update: Whether its entries follow the signature.
        convert: Whether its sections are turned into the style of the settings.
        renames: The old and new names of parameters that are known to have been renamed.
        replacements: The old and new names of parameters that are known not to have been.
    """

    update: bool = True
    convert: bool = False
    renames: tuple[tuple[str, str], ...] = ()
    replacements: tuple[tuple[str, str], ...] = ()


def has_sections(definition: Definition) -> bool:
    """Tell whether a docstring has sections, and so claims to list what the signature has."""
    return bool(definition.docstring and style_of(definition.docstring.value))


@dataclass(frozen=True)
class Update:
    """The changes that one docstring needs. Each part is worked out when it is first asked for."""

    module: Module
    definition: Definition
    revision: Revision = field(default_factory=Revision)

    @cached_property
    def written(self) -> Written | None:
        """The docstring's lines; None if it is not closed, or not one plain string."""
        literal = self.definition.docstring
        if not literal or not literal.closed:
            return None
        return read_written(literal, self.module.body_indent(self.definition), self.module.newline)

    @cached_property
    def signature(self) -> Signature | None:
        """What the docstring's parameters can be compared with, if anything."""
        if not self.written or not self.revision.update:
            return None
        # A property's docstring may well describe the parameters of what it returns.
        if is_property(self.definition) or "setter" in self.definition.decorator_names:
            return None
        lists = [each for each in self.written.sections if each.part == Part.PARAMETERS]
        items = items_of(lists, Part.PARAMETERS)
        # A heading over something that we cannot read may be a list in the author's own style.
        if any(not each.items for each in lists) or len(items) > MAX_ENTRIES:
            return None
        if not items and not self._should_list_parameters():
            return None
        signature = signature_of(self.module, self.definition)
        return signature if signature and len(signature.parameters) <= MAX_ENTRIES else None

    @cached_property
    def review(self) -> Review:
        """How the listed parameters differ from the signature's."""
        if not self.written or not self.signature:
            return Review((), is_listed=False)
        return review(self.written, self.signature, dict(self.revision.renames))

    @cached_property
    def undecided(self) -> list[tuple[str, str]]:
        """Each entry and parameter that may be one and the same, with nothing to show it."""
        decided = {name for pair in self.revision.replacements for name in pair}
        olds = [name for name in self.review.gone if name not in decided]
        news = [name for name in self.review.possible_names if name not in decided]
        return [(old, new) for old in olds for new in news]

    @cached_property
    def removals(self) -> list[str]:
        """The names whose entries are removed."""
        kept = {old for old, _ in self.undecided}
        return [name for name in self.review.gone if name not in kept]

    @cached_property
    def slots(self) -> Docstring:
        """The entries to add."""
        if not self.written or not self.revision.update or self.written.has_shared_text:
            return ()
        # Below a heading that we cannot read on from, a new section might take over its text.
        if any(section.part and not section.items for section in self.written.sections):
            return ()
        held_back = {new for _, new in self.undecided}
        slots = [entry for entry in self.review.missing if entry.name not in held_back]
        if not self.definition.is_class and lists_facts(self.definition):
            slots += self._missing_outcomes(self.written)
        return tuple(slots)

    @property
    def changes_anything(self) -> bool:
        """Whether an update would do more than leave the docstring as it is."""
        if not self.written:
            return False
        is_sorted = merge.in_order(self.written, self.review.order) is self.written
        return bool(self.review.gone or self.review.renamed or not is_sorted or self.slots)

    def revised(self, filled: Docstring, layout: Layout) -> tuple[str, list[str]]:
        """Return the source of the docstring afterwards, and what its author must be told.

        Raises:
            LeftAloneError: If it cannot be read, or would be left with no text.
        """
        name, literal = self.definition.name, self.definition.docstring
        assert literal
        if not (before := self.written):
            raise LeftAloneError(
                f"the docstring of `{name}` is left as it is, because it is not one plain string"
            )
        after, notes = self._merged(before, filled, layout), list(self._notes(before))
        if not "".join(after.bare).strip():
            raise LeftAloneError(f"the docstring of `{name}` lists only parameters that are gone")
        if self.revision.convert:
            try:
                after = self.converted(after, layout)
            except LeftAloneError as error:
                notes.append(str(error))
        return literal.code if after.lines == before.lines else after.source(before), notes

    def converted(self, written: Written, layout: Layout) -> Written:
        """Return a version of the docstring in a layout's style.

        Raises:
            LeftAloneError: If anything would be lost or change its meaning.
        """
        from defscribe.docstrings import convert  # `--check` seldom needs it, and must start fast.

        try:
            return convert.converted(written, layout, self._result_types())
        except convert.UnconvertibleError as error:
            raise LeftAloneError(
                f"the docstring of `{self.definition.name}` is not converted, because {error}"
            ) from error

    def can_hold(self, code: str) -> bool:
        """Tell whether some code can stand in the docstring as it is, without changing meaning."""
        assert self.written
        if "\\" in code or self.written.quotes[0] * 3 in code or not code.isprintable():
            return False
        return not (_FORMAT_MARKS.search(code) and self._may_be_template(self.written))

    def doubts(self) -> Iterator[str]:
        """Yield a sentence for each entry that is left for its author to decide on."""
        where = f"in the docstring of `{self.definition.name}`"
        if self.undecided:
            olds, news = zip(*self.undecided, strict=True)
            yield (
                f"{where}, {listed_names(olds, 'and')} may have become {listed_names(news, 'or')}, "
                "or may be gone; rename or delete the entry, and update again"
            )
        for reason in dict.fromkeys(self.review.doubts.values()):
            names = [name for name, why in self.review.doubts.items() if why == reason]
            yield (
                f"{where}, no parameter is named {listed_names(names, 'or')}; "
                f"that text stays, because {reason}"
            )

    def _should_list_parameters(self) -> bool:
        owner = self.definition.owner
        if owner and self.definition is owner.initializer and place_of_initializer(owner):
            return False
        return not self.definition.is_class and takes_sections(self.definition)

    def _missing_outcomes(self, written: Written) -> Iterator[Entry]:
        """Yield the results and exceptions that the docstring does not speak of."""
        text = "\n".join(written.bare)
        parts = {section.part for section in written.sections}
        has_result = parts & set(RESULTS) or _RESULT_IN_PROSE.search(text)
        for entry in outline(replace(facts_of(self.definition), parameters=()))[1:]:
            if entry.part in RESULTS:
                is_described = bool(has_result)
            else:
                is_described = entry.name.rpartition(".")[2] in text
            if not is_described:
                yield entry

    def _merged(self, written: Written, filled: Docstring, layout: Layout) -> Written:
        for old, new in self.review.renamed.items():
            written = merge.with_name_changed(written, old, new)
        if self._may_be_template(written):
            filled = tuple(map(_without_format_marks, filled))
        # New entries go in first, so that a section which loses all its old ones keeps its place.
        for entry in filled:
            written = merge.with_entry(written, entry, self.review.order, layout)
        for name in self.removals:
            written = merge.without_entry(written, name)
        return merge.in_order(written, self.review.order)

    def _may_be_template(self, written: Written) -> bool:
        """Tell whether something may pass the docstring to `format` or `%`."""
        is_touched = unknown_decorator(self.definition) or "__doc__" in self.module.text
        return bool(is_touched or PLACEHOLDER.search("".join(written.bare)))

    def _result_types(self) -> dict[Part, str]:
        results = (entry for entry in outline(facts_of(self.definition)) if entry.part in RESULTS)
        return {
            entry.part: entry.annotation
            for entry in results
            if "\\" not in entry.annotation
            and '"""' not in entry.annotation
            and not _FORMAT_MARKS.search(entry.annotation)
        }

    def _notes(self, written: Written) -> Iterator[str]:
        where = f"in the docstring of `{self.definition.name}`"
        for old, new in self.review.renamed.items():
            yield f"{where}, the entry `{old}` is renamed to `{new}`"
        for name in self.removals:
            own = (i for i in items_of(written.sections, Part.PARAMETERS) if name in i.names)
            words = " ".join(written.bare[n].strip() for item in own for n in item.lines)
            yield f'{where}, the entry `{name}` is removed, as it is no parameter: "{words}"'
        yield from self.doubts()


def listed_names(names: Iterable[str], conjunction: str) -> str:
    """Return some names as code, with a word such as "or" between them."""
    return f" {conjunction} ".join(f"`{name}`" for name in dict.fromkeys(names))


def _without_format_marks(entry: Entry) -> Entry:
    """Return an entry with nothing in it that formatting the docstring would trip over."""
    annotation, default = (
        "" if _FORMAT_MARKS.search(code) else code for code in (entry.annotation, entry.default)
    )
    # Code in backticks would be falsified by losing a mark, so an ellipsis stands for all of it.
    text = re.sub(
        r"`[^`]*`", lambda code: "..." if _FORMAT_MARKS.search(code[0]) else code[0], entry.text
    )
    text = _FORMAT_MARKS.sub("", text.replace("%", " percent"))
    return replace(entry, annotation=annotation, default=default, text=text)
