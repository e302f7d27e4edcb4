"""Download and build a model."""

import errno
import json
from pathlib import Path

from safetensors import SafetensorError

from defscribe.errors import DefscribeError
from defscribe.models.install.build import convert
from defscribe.models.install.checkpoint import rotary_base
from defscribe.models.install.download import Download
from defscribe.models.install.registry import Model
from defscribe.models.install.store import Build
from defscribe.progress import Progress, exclusively


class DiskFullError(DefscribeError):
    """There is no room for a model."""


def megabytes_to_download(model: Model) -> int:
    """Return how much `install` would fetch."""
    return 0 if isinstance(model, Path) else _download(Build(model)).megabytes_missing()


def checkpoint_folder(model: Model) -> Path:
    """Return the folder with a model's original weights, downloading them if need be."""
    if isinstance(model, Path):
        return model
    Build(model).folder.parent.mkdir(parents=True, exist_ok=True)
    download = _download(Build(model))
    download.configuration()
    return download.files(lambda share: None)


def install(model: Model, progress: Progress) -> Path:
    """Make sure that a model is built and undamaged, and return its folder.

    Raises:
        DefscribeError: If it cannot be fetched, read or stored.
    """
    build = Build(model)
    if build.is_ready(thorough=True):
        return build.folder
    try:
        with exclusively(
            build.beside(".lock"),
            lambda: progress("Waiting for another defscribe to build the model", 0),
        ):
            if not build.is_ready(thorough=True):
                _make(build, progress)
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise DiskFullError(
                f"the disk is full; free some space, or move the caches by setting DEFSCRIBE_CACHE "
                f"(now {build.folder.parent.parent}) and HF_HOME"
            ) from error
        raise DefscribeError(f"the model {model} could not be built: {error}") from error
    except (SafetensorError, ValueError, KeyError) as error:
        raise DefscribeError(f"the files of the model {model} are not valid: {error!r}") from error
    return build.folder


def _make(build: Build, progress: Progress) -> None:
    adapter = None if isinstance(build.model, Path) else build.model.adapter

    def build_from(source: Path) -> None:
        with build.replacing() as target:
            convert(
                source, target, lambda share: progress("Building the int8 model", share), adapter
            )

    if isinstance(build.model, Path):
        build_from(build.model)
        return
    download = _download(build)
    rotary_base(download.configuration())  # Refuses an unknown layout before the large files.

    def downloading(share: float) -> None:
        progress(f"Downloading {build.model}", share)

    try:
        build_from(download.files(downloading))
    except (SafetensorError, json.JSONDecodeError):  # The cached download is damaged.
        build_from(download.files(downloading, again=True))


def _download(build: Build) -> Download:
    assert not isinstance(build.model, Path)
    return Download(build.model, build.beside(".revision"))
