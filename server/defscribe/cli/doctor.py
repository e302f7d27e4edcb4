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
from defscribe.models.install import choice
from defscribe.models.install.registry import HubModel
from defscribe.models.install.store import Build
from defscribe.models.runtime.engine import Engine
from defscribe.models.runtime.gpu import gpu_problem
from defscribe.syntax.module import Module

_SAMPLE = "def area(width, height):\n    return width * height\n"
_LEAST_GIGABYTES = 1.5
_ROOM_PER_DOWNLOAD = 1.6  # The download itself, and a build of a little over half its size.

# Whether all is well, and the line to print.
Check = tuple[bool, str]


def doctor(arguments: Namespace) -> int:
    """Print one line for each check. Nothing is downloaded, built or changed."""
    print(
        f"defscribe {version('defscribe')}, CTranslate2 {version('ctranslate2')}, "
        f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    )
    status = 0
    try:
        for is_fine, line in _checks(arguments):
            print(f"{'ok' if is_fine else 'PROBLEM':8} {line}")
            if not is_fine:
                status = 2
    except DefscribeError as error:
        print(f"{'PROBLEM':8} {error}")
        status = 2
    return status


def _checks(arguments: Namespace) -> Iterator[Check]:
    settings = settings_from(arguments)
    build = choice.find_build(settings.model)
    is_ready = choice.is_ready(settings.model, thorough=True)
    yield _check_cache(build, is_ready)
    yield True, f"choice: {choice.explain_choice(settings.model)}"
    yield True, f"choice: {choice.describe_best()}"
    if is_ready:
        yield True, f"model: {build.model} in {build.folder}"
        yield from _try_model(build, settings.device)
        return

    state = "damaged or out of date" if build.folder.exists() else "not set up"
    yield False, f"model: {build.model} is {state}; run `defscribe setup`"
    if problem := gpu_problem():
        yield True, f"device: CPU, as {problem}"
    else:
        yield True, "device: a CUDA GPU was found"


def _check_cache(build: Build, is_ready: bool) -> Check:
    cache = cache_folder()
    nearest = next(folder for folder in (cache, *cache.parents) if folder.exists())
    free = shutil.disk_usage(nearest).free / 1e9
    needed = _LEAST_GIGABYTES
    if isinstance(build.model, HubModel) and build.model.megabytes:
        needed = max(needed, _ROOM_PER_DOWNLOAD * build.model.megabytes / 1000)
    if is_ready or (nearest.is_dir() and os.access(nearest, os.W_OK) and free > needed):
        return True, f"cache: {cache} ({free:,.1f} GB free)"
    return False, (
        f"cache: {cache} is not a writable folder with {needed:.1f} GB free; "
        "make room, or set DEFSCRIBE_CACHE to another folder"
    )


def _try_model(build: Build, device: str) -> Iterator[Check]:
    try:
        engine = Engine(build.folder, device)
    except (OSError, RuntimeError, ValueError) as error:
        raise DefscribeError(f"model: it does not load: {error}") from error
    note = f", as {engine.device_note}" if engine.device_note else ""
    yield True, f"device: {'GPU' if engine.device == 'cuda' else 'CPU'}{note}"
    module, start = Module(_SAMPLE), time.perf_counter()
    summary = describe(module, module.definitions[0], engine)[0].text
    yield True, f'trial: wrote "{summary}" in {time.perf_counter() - start:.1f} s'
