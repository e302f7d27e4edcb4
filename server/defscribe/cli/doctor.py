"""The `doctor` command: what works, and what to do about what does not."""

import os
import platform
import shutil
import time
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version

from defscribe.cache import cache_folder
from defscribe.cli.terminal import settings_from
from defscribe.errors import DefscribeError
from defscribe.features.docstring.fill import describe
from defscribe.models.install.registry import find_model
from defscribe.models.install.store import Build
from defscribe.models.runtime.engine import Engine
from defscribe.models.runtime.gpu import gpu_problem
from defscribe.syntax.module import Module

_SAMPLE = "def area(width, height):\n    return width * height\n"
_NEEDED_GIGABYTES = 1.5


def doctor(arguments: Namespace) -> int:
    """Print one line for each check. Nothing is downloaded, built or changed."""
    print(
        f"defscribe {version('defscribe')}, CTranslate2 {version('ctranslate2')}, "
        f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    )
    problems = 0
    try:
        for is_fine, line in _checks(arguments):
            print(f"{'ok' if is_fine else 'PROBLEM':8} {line}")
            problems += not is_fine
    except DefscribeError as error:
        print(f"{'PROBLEM':8} {error}")
        problems += 1
    return 2 if problems else 0


def _checks(arguments: Namespace) -> Iterator[tuple[bool, str]]:
    settings = settings_from(arguments)
    build = Build(find_model(settings.model))
    is_ready = build.is_ready(thorough=True)

    cache = cache_folder()
    nearest = next(folder for folder in (cache, *cache.parents) if folder.exists())
    free = shutil.disk_usage(nearest).free / 1e9
    if is_ready or (nearest.is_dir() and os.access(nearest, os.W_OK) and free > _NEEDED_GIGABYTES):
        yield True, f"cache: {cache} ({free:,.1f} GB free)"
    else:
        yield (
            False,
            (
                f"cache: {cache} is not a writable folder with {_NEEDED_GIGABYTES} GB free; "
                "make room, or set DEFSCRIBE_CACHE to another folder"
            ),
        )

    if not is_ready:
        state = "damaged or out of date" if build.folder.exists() else "not set up"
        yield False, f"model: {build.model} is {state}; run `defscribe setup`"
        problem = gpu_problem()
        yield True, f"device: CPU, as {problem}" if problem else "device: a CUDA GPU was found"
        return
    yield True, f"model: {build.model} in {build.folder}"

    try:
        engine = Engine(build.folder, settings.device)
    except (OSError, RuntimeError, ValueError) as error:
        raise DefscribeError(f"model: it does not load: {error}") from error
    note = f", as {engine.device_note}" if engine.device_note else ""
    yield True, f"device: {'GPU' if engine.device == 'cuda' else 'CPU'}{note}"
    module, start = Module(_SAMPLE), time.perf_counter()
    summary = describe(module, module.definitions[0], engine)[0].text
    yield True, f'trial: wrote "{summary}" in {time.perf_counter() - start:.1f} s'
