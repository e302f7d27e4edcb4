"""The `setup` command, and the set-up that other commands do on first use."""

import sys
from argparse import Namespace

from defscribe.cli.terminal import TerminalProgress, settings_from
from defscribe.models.install import choice
from defscribe.models.install.registry import BEST, find_model
from defscribe.models.install.store import Build
from defscribe.settings import AUTO_MODEL, Settings


def setup(arguments: Namespace) -> int:
    """Download and build the model, or mend it if it is damaged. `best` is timed again."""
    settings = settings_from(arguments)
    is_about_best = settings.model.lower() in (AUTO_MODEL, BEST)
    # This comes first, because the time decides which model "auto" stands for.
    if is_about_best and choice.is_ready(BEST, thorough=True):
        _set_up_best(settings.device)
    build = ready_build(settings, thorough=True)
    print(f"{build.model} is ready in {build.folder}")
    if is_about_best:
        print(choice.describe_best())
        if choice.is_ready(BEST):
            print(f"Unless you set `model`, {choice.explain_choice(AUTO_MODEL)}")
    return 0


def ready_build(settings: Settings, thorough: bool = False) -> Build:
    """Return the model's build, making it first, with progress, if it is not there."""
    name = choice.resolve(settings.model)
    if choice.is_ready(name, thorough):
        return choice.find_build(name)

    # The downloader and the builder take long to import, and are seldom needed.
    from defscribe.models.install.setup import install, megabytes_to_download

    if name == BEST:
        _announce(choice.best_download())
        _set_up_best(settings.device)
    else:
        model = find_model(name)
        if megabytes := megabytes_to_download(model):
            _announce(f"{megabytes:,} MB")
        install(model, TerminalProgress())
    return choice.find_build(name)


def _set_up_best(device: str) -> None:
    from defscribe.models.best import set_up_best

    set_up_best(TerminalProgress(), device)


def _announce(size: str) -> None:
    print(f"defscribe: the model is fetched once from huggingface.co: {size}", file=sys.stderr)
