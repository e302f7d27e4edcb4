"""Real functions to time, each in its own file with its docstring taken out."""

import random
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from defscribe.syntax.definitions import Definition
from defscribe.syntax.facts import facts_of
from defscribe.syntax.module import Module
from defscribe.syntax.text import Edit
from defscribe.workspace import python_files


@dataclass(frozen=True)
class Sample:
    """A function without its docstring, and what its author had written there."""

    path: Path
    module: Module
    function: Definition
    docstring: str


def without_docstrings(module: Module, definitions: Iterable[Definition]) -> Module:
    """Return a module in which some definitions have lost their docstrings."""
    edits = []
    for each in definitions:
        if not each.docstring or not each.body:
            continue
        end = each.body[0].end
        if len(each.body) == 1:
            edits.append(Edit(each.docstring.start, end, "pass"))
        else:
            end_of_line_above = module.line_end(module.line_start(each.docstring.start) - 1)
            edits.append(Edit(end_of_line_above, end, ""))
    return Module(module.edited(edits))


def stub_of(sample: Sample) -> Module:
    """Return a function's file up to that function, which has its docstring and no body."""
    function = sample.function
    indent = sample.module.body_indent(function)
    docstring = textwrap.indent(sample.docstring.replace("\\", "").replace('"""', ""), indent)
    stub = f'\n{indent}"""\n{docstring}\n{indent}"""\n{indent}pass\n'
    return Module(sample.module.text[: function.header.end] + stub)


def sample_functions(
    packages: list[Path], each: int, seed: int, with_parameters: bool = True, skip: int = 0
) -> list[Sample]:
    """Return the same number of documented functions from every package, after some skipped."""
    samples = []
    for package in packages:
        paths = [p for p in python_files(package) if "test" not in str(p.relative_to(package))]
        modules = [(path, Module(decode_source(path.read_bytes()))) for path in paths]
        found = [
            (path, module, function)
            for path, module in modules
            for function in module.functions
            if function.is_documented and len(function.body) > 1 and not function.is_stub
            if not function.name.startswith("__")
            if module.named(function.qualified_name) is function  # Not a property's setter.
            if not with_parameters or facts_of(function).parameters
        ]
        random.Random(seed).shuffle(found)
        for path, module, function in found[skip : skip + each]:
            stripped = without_docstrings(module, [function])
            bare = stripped.definition_at(function.header.start)
            assert bare and function.docstring
            samples.append(Sample(path, stripped, bare, function.docstring.value))
    return samples
