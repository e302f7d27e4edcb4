"""What a module of `rules/` is made of, and what it is given to look at."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from defscribe.docstrings.items import Item
from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.parse import Section, items_of
from defscribe.docstrings.written import Written
from defscribe.features.docstring.ancestry import Follow
from defscribe.features.docstring.renames import renames_in_history
from defscribe.features.docstring.update import Revision, Update
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module


@dataclass(frozen=True)
class Surroundings:
    """What a check knows beyond a file's text.

    Attributes:
        rules: The names of the rules that are on.
        settings: The file's settings.
        follow: Follows its imports.
        earlier: Returns earlier versions of it, the newest first, which may show a rename.
    """

    rules: frozenset[str]
    settings: Settings
    follow: Follow
    earlier: Callable[[], Iterable[Module]] = tuple


@dataclass(frozen=True)
class Subject:
    """A docstring that is being checked, with its definition and its file."""

    module: Module
    definition: Definition
    written: Written
    plain_update: Update
    surroundings: Surroundings

    @cached_property
    def update(self) -> Update:
        """How the listed parameters differ from the signature, with the renames in its history."""
        if not self.lists_parameters or not self.plain_update.undecided:
            return self.plain_update
        renames = renames_in_history(self.plain_update, self.surroundings.earlier())
        return Update(self.module, self.definition, Revision(renames=renames))

    @cached_property
    def lists_parameters(self) -> bool:
        """Whether there is a list of parameters that can be compared with a signature."""
        return bool(self.sections(Part.PARAMETERS)) and self.plain_update.review.is_listed

    def sections(self, part: Part) -> list[Section]:
        """Return the sections of one part."""
        return [section for section in self.written.sections if section.part == part]

    def item_for(self, name: str, part: Part = Part.PARAMETERS) -> Item | None:
        """Return the first entry that has a name."""
        return next((i for i in items_of(self.written.sections, part) if name in i.names), None)

    def described_parameters(self) -> Iterator[tuple[Item, Entry]]:
        """Yield each entry with each parameter that it is about, `*args` and `**kwargs` aside."""
        if not self.lists_parameters or not (signature := self.plain_update.signature):
            return
        parameters = {entry.name: entry for entry in signature.parameters}
        for item in items_of(self.written.sections, Part.PARAMETERS):
            yield from ((item, parameters[name]) for name in item.names if name in parameters)

    def words_of(self, lines: Iterable[int]) -> str:
        """Return some of the docstring's lines as one."""
        return " ".join(" ".join(self.written.bare[number] for number in lines).split())


@dataclass(frozen=True)
class Fix:
    """A mend that needs no model.

    Attributes:
        title: What it does, as a command.
        result: The docstring afterwards.
        is_safe: Whether it keeps all of the author's prose, and so is made without being asked for.
        removed: The words that it takes out, of which the author is told.
    """

    title: str
    result: Written
    is_safe: bool = True
    removed: str = ""


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong with a docstring.

    Attributes:
        complaint: What follows "the docstring of `name`".
        line: The docstring's line that is wrong; None if the fault is that something is left out.
        word: What to point at in that line.
        fix: How to mend it without the model, if that can be done.
    """

    complaint: str
    line: int | None = None
    word: str = ""
    fix: Fix | None = None


@dataclass(frozen=True)
class Rule:
    """A rule. Each module of `rules/` has one, named `RULE`, and its page is made from this.

    Attributes:
        name: Its stable name.
        summary: What it reports, in a line.
        reason: Why that matters, and what is not reported, in Markdown.
        hint: What to do about a finding that has no fix.
        example: A file that breaks it.
        mended: That file once it is mended.
        find: Yields a docstring's faults.
        is_default: Whether it is on unless a project says otherwise.
        needs_prose: Whether the model mends it, by writing the entries that are left out.
    """

    name: str
    summary: str
    reason: str
    hint: str
    example: str
    mended: str
    find: Callable[[Subject], Iterable[Fault]]
    is_default: bool = True
    needs_prose: bool = False
