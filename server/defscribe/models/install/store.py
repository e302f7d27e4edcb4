"""Built models in the cache. A build appears in one step, and is checked before it is used."""

import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from defscribe.cache import WEIGHTS, cache_folder
from defscribe.models.install.registry import ADAPTER_CONFIG, ADAPTER_WEIGHTS, Model

# Raise this whenever `convert` would write something else; older builds are then made again.
BUILD_VERSION = 2
_MANIFEST = "manifest.json"


class Build:
    """The place of one model's CTranslate2 files.

    Attributes:
        model: The model.
        folder: Where the files are, or will be. A folder that the user converted is its own build.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        if isinstance(model, Path) and (model / "model.bin").is_file():
            self.folder, self._is_preconverted = model, True
        else:
            self.folder, self._is_preconverted = (
                cache_folder() / "models" / _folder_name(model),
                False,
            )

    def is_ready(self, thorough: bool = False) -> bool:
        """Tell whether the build is there, current and whole.

        Unless `thorough`, only a file that has changed since the build is read to tell.
        """
        if self._is_preconverted:
            return True
        try:
            manifest = json.loads((self.folder / _MANIFEST).read_bytes())
            made = (self.folder / _MANIFEST).stat().st_mtime_ns
            return manifest["inputs"] == self._inputs() and all(
                _is_whole(self.folder / name, size, checksum, None if thorough else made)
                for name, (size, checksum) in manifest["files"].items()
            )
        except (OSError, ValueError, LookupError, TypeError):
            return False

    def discard(self) -> None:
        """Mark a build as damaged, so that it is made again."""
        if not self._is_preconverted:
            (self.folder / _MANIFEST).unlink(missing_ok=True)

    def remove(self) -> None:
        """Delete a build, unless it is the user's own folder."""
        self.discard()
        if not self._is_preconverted:
            shutil.rmtree(self.folder, ignore_errors=True)

    def beside(self, suffix: str) -> Path:
        """Return the path of something that belongs to this build and outlives it."""
        return self.folder.with_name(self.folder.name + suffix)

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Yield an empty folder that becomes the build if all goes well. Hold the lock."""
        partial, inputs = self.beside(".partial"), self._inputs()
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        try:
            yield partial
            files = {
                path.name: (path.stat().st_size, _checksum(path)) for path in partial.iterdir()
            }
            for name in files:  # After a power cut, a manifest must not vouch for empty blocks.
                with (partial / name).open("r+b") as file:
                    os.fsync(file.fileno())
            (partial / _MANIFEST).write_text(json.dumps({"inputs": inputs, "files": files}))
            self.remove()
            partial.rename(self.folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)

    def _inputs(self) -> list[object]:
        """Return what the build is made from. If any of it changes, the build is out of date."""
        if not isinstance(self.model, Path):
            adapter = self.model.adapter
            paths = [adapter / ADAPTER_CONFIG, adapter / ADAPTER_WEIGHTS] if adapter else []
            checksums = (_cached_checksum(path, path.stat().st_mtime_ns) for path in paths)
            return [BUILD_VERSION, self.model.revision, *checksums]
        paths = sorted(p for p in self.model.iterdir() if p.suffix in (".json", ".safetensors"))
        return [BUILD_VERSION, *([p.name, p.stat().st_size, p.stat().st_mtime_ns] for p in paths)]


def _folder_name(model: Model) -> str:
    if isinstance(model, Path):
        return f"folder-{_digest(model)}"
    name = model.repository.replace("/", "--")
    if not model.adapter:
        return name
    if model.adapter.parent == WEIGHTS:
        return f"{name}+{model.adapter.name}"
    return f"{name}+{_digest(model.adapter)}"


def _is_whole(path: Path, size: int, checksum: int, trusted_until: int | None) -> bool:
    """Tell whether a file is undamaged. One last changed before `trusted_until` is not read."""
    status = path.stat()
    if status.st_size != size:
        return False
    if trusted_until is None:
        return _checksum(path) == checksum
    modified = status.st_mtime_ns
    return modified <= trusted_until or _cached_checksum(path, modified) == checksum


def _digest(path: Path) -> str:
    return hashlib.sha256(bytes(path)).hexdigest()[:16]


@lru_cache(maxsize=8)
def _cached_checksum(path: Path, modified: int) -> int:
    """Return a file's checksum. `modified` is only part of the cache's key."""
    return _checksum(path)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
