"""The `setup` command, and the set-up that other commands do on first use."""

import sys
from argparse import Namespace

from defscribe.cli.terminal import TerminalProgress, settings_from
from defscribe.models.install.registry import find_model
from defscribe.models.install.store import Build
from defscribe.settings import Settings


def setup(arguments: Namespace) -> int:
    """Download and build the model, or mend it if it is damaged."""
    build = ready_build(settings_from(arguments), thorough=True)
    print(f"{build.model} is ready in {build.folder}")
    return 0


def ready_build(settings: Settings, thorough: bool = False) -> Build:
    """Return the model's build, making it first, with progress, if it is not there."""
    build = Build(find_model(settings.model))
    if not build.is_ready(thorough):
        from defscribe.models.install.setup import install, megabytes_to_download

        if megabytes := megabytes_to_download(build.model):
            print(
                f"defscribe: the model is fetched once: {megabytes:,} MB from huggingface.co",
                file=sys.stderr,
            )
        install(build.model, TerminalProgress())
    return build
