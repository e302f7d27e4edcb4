"""Run the rules over a file, and make the fixes that need no model."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from defscribe.errors import DefscribeError
from defscribe.features.check.comments import is_ignored
from defscribe.features.check.registry import RULES
from defscribe.features.check.rule import Fault, Fix, Rule, Subject, Surroundings
from defscribe.features.docstring.plan import MISSING_DOCSTRING, Plan
from defscribe.features.docstring.update import Update
from defscribe.features.verify import verify_docstring
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit

# Each pass makes one fix in each docstring. The limit only guards against fixes that undo others.
_MOST_PASSES = 100
_MAY_HAVE_STRUCTURE = re.compile(r""">>>|---|:[ \t]*[\r\n]|[\n\r'"][ \t]*:\w""")


@dataclass(frozen=True)
class Finding:
    """A fault, at its place in a file.

    Attributes:
        rule: The rule that it breaks.
        message: What is wrong.
        start: The offset of what is wrong.
        end: The offset after that, on the same line.
        definition: Whose docstring it is about; None for the module's.
        fault: What the rule said, unless the docstring is missing.
        edit: The edit that its fix makes, if it has one. It is not verified yet.
    """

    rule: Rule
    message: str
    start: int
    end: int
    definition: Definition | None
    fault: Fault | None = None
    edit: Edit | None = None

    @property
    def fix(self) -> Fix | None:
        """How to mend it without the model, if that can be done."""
        return self.fault.fix if self.fault else None

    @property
    def is_fixable(self) -> bool:
        """Whether `--fix` mends it."""
        return bool(self.fix and self.fix.is_safe)


def findings_in(module: Module, plan: Plan, surroundings: Surroundings) -> list[Finding]:
    """Return the findings in the planned part of a file, in the order of the text."""
    found = []
    if MISSING_DOCSTRING in surroundings.rules:
        rule = RULES[MISSING_DOCSTRING]
        if plan.lacks_module_docstring:
            found.append(Finding(rule, "the module has no docstring", 0, 0, None))
        for each in plan.undocumented:
            message = f"`{each.qualified_name}` has no docstring"
            found.append(Finding(rule, message, *_name_span(each), each))
    for definition in plan.documented:
        found += faults_of(module, definition, surroundings)
    return sorted(found, key=lambda finding: finding.start)


def faults_of(
    module: Module, definition: Definition, surroundings: Surroundings
) -> Iterator[Finding]:
    """Yield the findings in one definition's docstring."""
    update, literal = Update(module, definition), definition.docstring
    # Every rule is about sections or examples, and most docstrings have neither.
    if not literal or not _MAY_HAVE_STRUCTURE.search(literal.code):
        return
    if not definition.node or not (written := update.written):
        return
    subject = Subject(module, definition, written, update, surroundings)
    for name, rule in RULES.items():
        for fault in rule.find(subject) if name in surroundings.rules else ():
            if is_ignored(module, definition, name):
                break
            message = f"the docstring of `{definition.qualified_name}` {fault.complaint}"
            edit = fault.fix and Edit(literal.start, literal.end, fault.fix.result.source(written))
            yield Finding(rule, message, *_span(subject, fault), definition, fault, edit)


def safe_fixes(
    module: Module, findings: list[Finding], surroundings: Surroundings
) -> tuple[list[Edit], list[Finding]]:
    """Return an edit for each docstring whose findings have safe fixes, and what those mend."""
    due = {each.definition for each in findings if each.is_fixable}
    # A definition keeps its place in the list when its docstring changes.
    pending = [place for place, each in enumerate(module.definitions) if each in due]
    current = module
    edits: dict[int, Edit] = {}
    mended = []
    for _ in range(_MOST_PASSES):
        firsts = {n: _first_fix(current, current.definitions[n], surroundings) for n in pending}
        made = {}
        for place, finding in firsts.items():
            if finding and finding.edit and (original := module.definitions[place].docstring):
                made[place] = finding.edit
                edits[place] = Edit(original.start, original.end, finding.edit.text)
                mended.append(finding)
        if not made:
            break
        pending, current = list(made), Module(current.edited(made.values()))
    return list(edits.values()), mended


def _first_fix(
    module: Module, definition: Definition, surroundings: Surroundings
) -> Finding | None:
    for finding in faults_of(module, definition, surroundings):
        if finding.is_fixable and finding.edit:
            with suppress(DefscribeError):  # It then stays a finding.
                verify_docstring(module, definition, finding.edit)
                return finding
    return None


def _name_span(definition: Definition) -> tuple[int, int]:
    return definition.name_start, definition.name_start + len(definition.name)


def _span(subject: Subject, fault: Fault) -> tuple[int, int]:
    """Return where a fault's word is, or else its line."""
    module, literal = subject.module, subject.definition.docstring
    if fault.line is None or not literal:
        return _name_span(subject.definition)
    start = max(literal.start, module.offset(module.line_of(literal.start) + fault.line, 0))
    line = module.text[start : module.line_end(start)]
    if fault.word and (found := re.search(rf"(?<!\w){re.escape(fault.word)}(?!\w)", line)):
        return start + found.start(), start + found.end()
    return start + len(line) - len(line.lstrip()), start + len(line.rstrip())
