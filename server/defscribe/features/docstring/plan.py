"""Which definitions of a file should have a docstring of their own."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePath

from defscribe.docstrings.layout import initializer_is_in_class
from defscribe.features.check.comments import is_ignored
from defscribe.features.docstring.ancestry import Follow, ancestry_of
from defscribe.settings import Settings
from defscribe.syntax.decorators import is_property, is_shown_to_users, is_test
from defscribe.syntax.definitions import STRING_START, Definition
from defscribe.syntax.module import SECONDARY, Module
from defscribe.syntax.references import inherits_docstring

MISSING_DOCSTRING = "missing-docstring"

_DUNDER = re.compile(r"__\w+__")
_ASSIGNED_DOCSTRING = re.compile(r"(\w+)(?:\.__func__|\.fget)?\.__doc__ *\+?=(?!=)")
_OWN_DOCSTRING = re.compile(r"__doc__ *(?::[^=]*)?=(?!=)")
# Such as `@wraps`, `@doc`, `@copy_docstring` and `@Appender`.
_GIVES_DOCSTRING = re.compile(r"wraps|Appender|(?:\w*_)?doc(?:s|strings?)?(?:_\w+)?")
_TEST_FILE = re.compile(r"test_.*|.*_test|tests|conftest")


@dataclass(frozen=True)
class Scope:
    """The part of a file that was asked for.

    Attributes:
        whole: Whether the file itself was, with its public definitions.
        named: Definitions that were asked for by name. A class brings its methods along.
        private: Whether private and nested definitions, dunders and tests count too.
        tests: Whether tests count.
        is_test_file: Whether the file's path shows that all in it belongs to tests.
        left_out: Definitions that never count, such as those unchanged since some revision.
        is_new: Whether the file was not there at that revision, or none was given.
    """

    whole: bool = True
    named: Collection[Definition] = ()
    private: bool = False
    tests: bool = False
    is_test_file: bool = False
    left_out: Collection[Definition] = ()
    is_new: bool = True

    def covers(self, definition: Definition) -> bool:
        """Tell whether a definition is in the scope."""
        if definition in self.left_out:
            return False
        if definition in self.named:
            return True
        is_inside = self.whole or definition.owner in self.named
        return is_inside and (self.private or is_public(definition))


@dataclass
class Plan:
    """What writing, checking and the editor all take as the docstrings of a file.

    Attributes:
        lacks_module_docstring: Whether the file itself needs one.
        undocumented: The definitions that need one.
        documented: The definitions that have one.
    """

    lacks_module_docstring: bool
    undocumented: list[Definition] = field(default_factory=list)
    documented: list[Definition] = field(default_factory=list)


def plan_for(module: Module, scope: Scope, settings: Settings, follow: Follow) -> Plan:
    """Sort the definitions in a scope. One that needs no docstring and has none is left out."""
    skips_tests = not scope.tests and not scope.private
    is_skipped = skips_tests and (scope.is_test_file or _is_all_tests(module))
    plan = Plan(scope.whole and scope.is_new and not is_skipped and needs_module_docstring(module))
    for definition in filter(scope.covers, module.definitions):
        if _has_docstring(module, definition):
            plan.documented.append(definition)
        elif definition in scope.named:
            plan.undocumented.append(definition)
        elif is_skipped or (skips_tests and _is_test(definition)):
            continue
        elif _needs_docstring(module, definition, scope, settings, follow):
            plan.undocumented.append(definition)
    return plan


def is_test_path(path: PurePath, root: PurePath) -> bool:
    """Tell whether a path in the project at `root` is that of tests, or of what they share."""
    folders = path.parent.relative_to(root).parts if path.is_relative_to(root) else ()
    return "tests" in folders or bool(_TEST_FILE.fullmatch(path.stem))


def is_public(definition: Definition) -> bool:
    """Tell whether a definition is part of its module's interface: not private, and not nested."""
    scopes = list(definition.lineage())
    in_function = any(not scope.is_class for scope in scopes[1:])
    return not in_function and not any(re.match(r"_(?!_\w+__\Z)", scope.name) for scope in scopes)


def takes_sections(function: Definition) -> bool:
    """Tell whether programmers call a function, and so want to read of its parameters."""
    return not is_shown_to_users(function) and not is_test(function)


def lists_facts(function: Definition) -> bool:
    """Tell whether a function's docstring gets entries from us. A property's is one line."""
    return takes_sections(function) and not is_property(function)


def needs_module_docstring(module: Module) -> bool:
    """Tell whether a file has definitions to tell of, and no docstring."""
    if not module.definitions or module.has_docstring:
        return False
    top_level = (each for each in module.statements if not each.indent)
    is_assigned = any(_OWN_DOCSTRING.match(module.text, each.start) for each in top_level)
    return not is_assigned and not is_ignored(module, None, MISSING_DOCSTRING)


def _has_docstring(module: Module, definition: Definition) -> bool:
    """Tell what `is_documented` does, but parse no header above a body that opens with code."""
    if definition.body and not STRING_START.match(module.text, definition.body[0].start):
        header = module.text[definition.header.start : definition.header.end]
        if header.endswith(":"):
            return False
    return definition.is_documented


def _needs_docstring(
    module: Module, definition: Definition, scope: Scope, settings: Settings, follow: Follow
) -> bool:
    """Tell whether an undocumented definition has no docstring from elsewhere to rely on."""
    owner = definition.owner
    if definition.decorator_names & {*SECONDARY, "override"}:
        return False
    if owner and definition is owner.initializer:
        is_own = not initializer_is_in_class(module, owner, settings)
        is_due = is_own and not owner.is_documented and not _is_excused(module, owner)
        return is_due and not _is_excused(module, definition)
    if _DUNDER.fullmatch(definition.name) and not scope.private:
        return False
    if _is_excused(module, definition) or inherits_docstring(module, definition):
        return False
    return not owner or not _is_override(module, owner, definition, follow)


def _is_excused(module: Module, definition: Definition) -> bool:
    """Tell whether code gives a definition its docstring, or a comment says that it needs none."""
    if definition.name in _assigned_docstrings(module):
        return True
    if any(map(_GIVES_DOCSTRING.fullmatch, definition.decorator_names)):
        return True
    lines = (each for each in definition.body if each.indent == definition.body[0].indent)
    if definition.is_class and any(_OWN_DOCSTRING.match(module.text, each.start) for each in lines):
        return True
    return is_ignored(module, definition, MISSING_DOCSTRING)


@lru_cache(maxsize=4)
def _assigned_docstrings(module: Module) -> set[str]:
    if "__doc__" not in module.text:
        return set()
    return set(_ASSIGNED_DOCSTRING.findall(module.text))


def _is_override(module: Module, owner: Definition, member: Definition, follow: Follow) -> bool:
    """Tell whether an ancestor has the member, and so is the place for its docstring."""
    if member.is_class or _DUNDER.fullmatch(member.name):
        return False
    if "(" not in module.text[owner.name_start : owner.header.end]:
        return False
    ancestry = ancestry_of(module, owner, follow)
    if any(is_public(each) or each.is_documented for each in ancestry.members(member.name)):
        return True
    if any(hasattr(each, member.name) for each in ancestry.standard):
        return True
    # Of a base in another project, only this shows what it has.
    return not ancestry.is_complete and f"super().{member.name}(" in member.code


def _is_test(definition: Definition) -> bool:
    if not definition.is_class:
        return is_test(definition)
    is_named_so = re.match(r"Test|\w+Test(?:s|Case)?\Z", definition.name)
    return bool(is_named_so) and any(map(is_test, definition.children))


def _is_all_tests(module: Module) -> bool:
    public = [each for each in module.definitions if not each.parent and is_public(each)]
    return bool(public) and all(map(_is_test, public))
