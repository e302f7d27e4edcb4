"""Judge docstrings by reading them blind: write the sheet, and score its labels.

ROUGE rewards a copied sentence even where it is false, so it cannot measure truth.
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from defscribe.docstrings.parse import sections_in
from defscribe.errors import DefscribeError
from defscribe.index.texts import first_paragraph
from defscribe.python_file import PythonFile
from defscribe.syntax.module import Module
from defscribe.workspace import python_files
from model_export.bench.functions import Sample, sample_functions, without_docstrings

_INSTRUCTIONS = """\
Give each numbered sentence one letter, in a file named labels.txt with lines such as "12 U".

U  true of this code, and useful: it says something that the name alone does not
N  true, but only the name again, or too vague to tell anything
F  false or misleading: it contradicts the code, claims something that neither the code nor the
   author supports, describes another thing, or is not sensible English

Be strict, as a reviewer who must merge it. The author's docstring is only background.
"""
_DEFAULT = re.compile(r" Defaults to .*")
# A slot's name, and its sentence.
Sentence = tuple[str, str]


def write_sheet(
    folder: Path, packages: list[Path], models: list[str], each: int, skip: int, seed: int
) -> None:
    """Have the command line document some functions, alone and in their projects.

    The sheet has each function's sentences once, shuffled, with no sign of which run wrote them.
    """
    functions: list[tuple[Sample, dict[str, list[Sentence]]]] = []
    for package in packages:
        samples = sample_functions([package], each, seed, with_parameters=False, skip=skip)
        runs = {
            f"{model}, {'alone' if is_alone else 'in the project'}": _written(
                package, samples, model, is_alone
            )
            for model in models
            for is_alone in (True, False)
        }
        for number, sample in enumerate(samples):
            functions.append((sample, {name: written[number] for name, written in runs.items()}))
    folder.mkdir(parents=True, exist_ok=True)
    sheet, key = blind_sheet(functions, random.Random(seed))
    (folder / "sheet.txt").write_text(sheet, "utf-8")
    (folder / "key.json").write_text(json.dumps(key), "utf-8")
    print(f"{folder / 'sheet.txt'} has {len(functions)} functions; do not look at key.json")


def blind_sheet(
    functions: list[tuple[Sample, dict[str, list[Sentence]]]], chance: random.Random
) -> tuple[str, dict[str, list[list[int]]]]:
    """Return the sheet, and for each run the numbers of each docstring's sentences."""
    pages, count = [_INSTRUCTIONS], 0
    key: dict[str, list[list[int]]] = defaultdict(list)
    for sample, runs in functions:
        sentences = sorted({sentence for written in runs.values() for sentence in written})
        chance.shuffle(sentences)
        numbers = {sentence: count + n for n, sentence in enumerate(sentences, 1)}
        count += len(sentences)
        function = sample.function
        lines = [
            f"==== {function.qualified_name}",
            function.excerpt(function.start, function.end),
            f"---- The author: {' '.join(sample.docstring.split())[:600]}",
            *(f"{number} [{slot}] {text}" for (slot, text), number in numbers.items()),
        ]
        pages.append("\n".join(lines) + "\n")
        for name, written in runs.items():
            key[name].append([numbers[sentence] for sentence in written])
    return "\n".join(pages), key


def score_sheet(folder: Path) -> None:
    """Print, for each run, the share of docstrings with nothing false and of useful summaries.

    Raises:
        DefscribeError: If a sentence has no label.
    """
    key: dict[str, Any] = json.loads((folder / "key.json").read_bytes())
    text = "\n".join(path.read_text("utf-8") for path in sorted(folder.glob("labels*.txt")))
    labels = {int(number): letter for number, letter in re.findall(r"(\d+) +([UNF])\b", text)}
    for name, docstrings in key.items():
        if missing := [n for numbers in docstrings for n in numbers if n not in labels]:
            raise DefscribeError(f"sentence {min(missing)} has no label")
        letters = ["".join(labels[number] for number in numbers) for numbers in docstrings]
        true = sum(bool(each) and "F" not in each for each in letters) / len(letters)
        useful = sum(each.startswith("U") for each in letters) / len(letters)
        print(f"{name}: nothing false {true:.0%}, useful summary {useful:.0%} (n = {len(letters)})")


def _written(
    package: Path, samples: list[Sample], model: str, is_alone: bool
) -> list[list[Sentence]]:
    """Document samples in a copy of their package that lacks their docstrings, or all of them."""
    targets = [(s.path.relative_to(package.parent), s.function.qualified_name) for s in samples]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        shutil.copytree(package, root / package.name)
        for path in python_files(root):
            module = PythonFile(path).module
            names = [name for file, name in targets if root / file == path]
            bare = module.definitions if is_alone else filter(None, map(module.named, names))
            path.write_bytes(without_docstrings(module, bare).text.encode())
        program = str(Path(sys.executable).with_name("defscribe"))
        command = [program, "doc", "--write", "--model", model]
        command += ["--style", "google", *(f"{file}::{name}" for file, name in targets)]
        subprocess.run(command, cwd=root, stdout=subprocess.DEVNULL, check=False)
        return [list(_sentences(PythonFile(root / file).module, name)) for file, name in targets]


def _sentences(module: Module, name: str) -> Iterator[Sentence]:
    """Yield the sentences of a docstring, the summary first."""
    function = module.named(name)
    if not function or not function.docstring:
        return
    yield "summary", first_paragraph(function.docstring.value)
    for section in sections_in(function.docstring.value):
        for item in section.items:
            slot = f"{section.title} {item.label}".strip()
            yield slot, _DEFAULT.sub("", " ".join(item.text.split()))
