"""A copy of some real packages to work in, with an index of its own."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from unittest import mock

from defscribe.cache import cache_folder
from defscribe.python_file import PythonFile
from model_export.bench.functions import Sample, sample_functions, without_docstrings


@contextmanager
def temporary_workspace(packages: list[Path], device: str = "cpu") -> Iterator[Path]:
    """Yield a folder with a copy of each package. Commands share the built models, and no more."""
    models = cache_folder() / "models"
    models.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "models").symlink_to(models)
        root = Path(scratch, "workspace").resolve()
        root.mkdir()
        for package in packages:
            shutil.copytree(package, root / package.name)
        with mock.patch.dict(os.environ, DEFSCRIBE_CACHE=scratch, DEFSCRIBE_DEVICE=device):
            yield root


def remove_some_docstrings(root: Path, count: int, seed: int) -> list[Sample]:
    """Take the docstrings of some functions out of their files, and return those functions."""
    packages = sorted(root.iterdir())
    drawn = [
        [
            each
            for each in sample_functions([package], count, seed, with_parameters=False)
            if len(each.module.namesakes(each.function.qualified_name)) == 1
        ]
        for package in packages
    ]
    # The packages take turns, so that any first few of the functions are spread over them all.
    chosen = [some[n] for n in range(count) for some in drawn if n < len(some)][:count]
    modules = {}
    for path, some in groupby(sorted(chosen, key=lambda each: each.path), lambda each: each.path):
        file = PythonFile(path)
        functions = (file.module.named(each.function.qualified_name) for each in some)
        modules[path] = without_docstrings(file.module, filter(None, functions))
        file.write(modules[path].text)
    return [
        Sample(each.path, modules[each.path], function, each.docstring)
        for each in chosen
        if (function := modules[each.path].named(each.function.qualified_name))
    ]
