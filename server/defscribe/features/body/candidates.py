"""Check a body that the model wrote, without running it."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass

from pyflakes import checker, messages

from defscribe.errors import UnusableOutputError
from defscribe.features.body.standard_library import imports_for, is_standard, module_providing
from defscribe.syntax.compiling import compiles, parse_python
from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of, parameters_of, receiver_of
from defscribe.syntax.module import Module
from defscribe.syntax.scopes import attributes_of, bases_of, module_bindings, names_visible_in


class UnfitError(UnusableOutputError):
    """A candidate must be dropped, for a reason that completes "it ..."."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"the body was dropped, because it {reason}")
        self.reason = reason


class UnknownNameError(UnfitError):
    """A candidate uses something that does not exist, so there is no point in decoding more."""


@dataclass(frozen=True)
class Candidate:
    """A body that passed the checks.

    Attributes:
        code: Its lines, at the margin and indented in steps of four spaces.
        imports: The import statements that the file lacks for it.
        doubts: How many signs there are that it is wrong, such as an unused parameter.
    """

    code: str
    imports: tuple[str, ...]
    doubts: int


def check_candidate(
    module: Module, function: Definition, code: str, cell_bindings: Mapping[str, str] | None = None
) -> Candidate:
    """Check a body against the function and file that it is for.

    Args:
        module: The file.
        function: The stub.
        code: The body.
        cell_bindings: Names that are bound outside the file, by a notebook's other cells.

    Raises:
        UnfitError: If it does not compile, is a stub, or uses something that does not exist.
    """
    # A plain header stands in for the real one, which may be in a newer Python's syntax.
    names = [parameter.name.lstrip("*") for parameter in parameters_of(function)]
    keyword = "async def" if module.text.startswith("async", function.header.start) else "def"
    text = f"{keyword} _candidate({', '.join(names)}):\n" + re.sub(r"(?m)^", "    ", code)
    tree = parse_python(text)
    if not tree or not compiles(text) or len(tree.body) != 1:
        raise UnfitError("did not compile")
    if not code.replace("\n", "").isprintable() or not module.can_hold(code):
        raise UnfitError("had characters that the file cannot hold")
    written = Module(text).definitions[0]
    if written.docstring or _is_unfinished(written):
        raise UnfitError("was a stub itself")

    bindings = {**(cell_bindings or {}), **module_bindings(module)}
    findings = checker.Checker(tree, builtins=names_visible_in(module, function) | set(bindings))
    paths = _dotted_paths(tree)
    imports: set[str] = set()
    doubts = 0
    for finding in findings.messages:
        if isinstance(finding, messages.UndefinedName | messages.UndefinedLocal):
            imports |= _imports_defining(finding.message_args[0], tree, paths)
        else:
            doubts += 1
    unshadowed = {name: value for name, value in bindings.items() if name not in names}
    _check_imports(tree, paths, unshadowed)
    _check_members(module, function, tree)
    doubts += _signature_doubts(function, written, paths)
    return Candidate(code, tuple(sorted(imports)), doubts)


def _is_unfinished(written: Definition) -> bool:
    """Tell whether a body does nothing, or leaves its work for later."""
    last = written.body[-1]
    last_code = written.source.text[last.start :]
    only_returns = len(written.body) == 1 and re.match(r"return(?: None)?\s*(?:#.*)?\Z", last_code)
    has_todo = re.search(r"(?i)#.*\b(?:todo|your (?:code|implementation)|goes here)", written.code)
    gives_up = last.depth == 4 and re.match(r"pass\b|\.\.\.|raise NotImplemented", last_code)
    return bool(written.is_stub or only_returns or has_todo or gives_up)


def _imports_defining(name: str, tree: ast.Module, paths: set[str]) -> set[str]:
    """Return the imports from the standard library that give an undefined name its meaning."""
    uses = {path for path in paths if path.partition(".")[0] == name}
    imports = None if _is_assigned(name, tree) else imports_for(name, uses)
    if not imports:
        raise UnknownNameError(f"used the undefined name `{name}`")
    return imports


def _signature_doubts(function: Definition, written: Definition, paths: set[str]) -> int:
    """Count one doubt for unused parameters, and two for a promised result that is missing."""
    expected, got = facts_of(function), facts_of(written)
    used = {path.partition(".")[0] for path in paths}
    doubts = 0
    if any(parameter.name.lstrip("*") not in used for parameter in expected.parameters):
        doubts += 1
    promises_result = expected.returns or re.search(r"\b[Rr]eturns?\b", function.code)
    if promises_result and not (got.returns or got.yields):
        doubts += 2
    return doubts


def _is_assigned(name: str, tree: ast.Module) -> bool:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return any(node.id == name and isinstance(node.ctx, ast.Store) for node in names)


def _dotted_paths(tree: ast.Module) -> set[str]:
    """Return each name that is read, with all the attributes that follow it."""
    inner = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    paths = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute) and id(node) not in inner:
            root: ast.expr = node
            while isinstance(root, ast.Attribute):
                root = root.value
            if isinstance(root, ast.Name):
                paths.add(ast.unparse(node))
    return paths


def _check_imports(tree: ast.Module, paths: set[str], bindings: Mapping[str, str]) -> None:
    """Refuse packages that the file does not use, and members that a standard module lacks."""
    imported = {
        name: value.removeprefix("import ")
        for name, value in bindings.items()
        if value.startswith("import ") and not _is_assigned(name, tree)
    }
    packages = {path.partition(".")[0] for path in imported.values()}
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        for alias in node.names:
            path = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            if path.partition(".")[0] not in packages and not module_providing(path):
                raise UnknownNameError(f"imported `{path}`, which this file does not use")
            if "." not in alias.name or alias.asname:
                imported[alias.asname or alias.name] = path
    for path in paths:
        name, dot, rest = path.partition(".")
        full = imported.get(name, "") + dot + rest
        if rest and is_standard(full) and not module_providing(full):
            raise UnknownNameError(f"used `{full}`, which does not exist")


def _check_members(module: Module, function: Definition, tree: ast.Module) -> None:
    """Refuse attributes of `self` that are set nowhere, if the whole class is in this file."""
    receiver = receiver_of(function)
    if not function.owner or not receiver:
        return
    classes, foreign = bases_of(module, function.owner)
    known = {child.name for each in classes for child in each.children}
    if foreign or "__getattr__" in known:
        return
    known |= {name for each in classes for name in attributes_of(each)}
    members = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == receiver
    ]
    # `self.count += 1` stores an attribute, but only one that exists already.
    augmented = [node.target for node in ast.walk(tree) if isinstance(node, ast.AugAssign)]
    for node in members:
        if isinstance(node.ctx, ast.Store) and node not in augmented:
            known.add(node.attr)
    for node in members:
        if node.attr not in known and not node.attr.endswith("__"):
            raise UnknownNameError(f"used `{receiver}.{node.attr}`, which the class does not have")
