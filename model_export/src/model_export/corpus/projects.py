"""Find the projects in a folder, with their licences and their side of the split."""

import hashlib
import platform
import re
import sysconfig
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from defscribe.workspace import python_files

_PERMISSIVE = re.compile(
    r"\b(?:MIT|0?BSD|Apache|ISCL?|PSFL?|Python Software Foundation|Unlicense|CC0|Zlib|HPND)\b",
    re.IGNORECASE,
)
_RESTRICTIVE = re.compile(r"GPL|General Public|\bMPL|Mozilla|\bEPL|Eclipse|Proprietary|NVIDIA")
_NOT_OWN = re.compile(
    r"(?:^|/)_*(?:vendor\w*|extern\w*|third_?party\w*|bundled|site-packages|tests?|idle_test)/"
    r"|(?:^|/)(?:test_[^/]*|[^/]*_test|conftest|[^/]*_pb2\w*)\.py$"
)
OWN_CODE = "own code"


@dataclass(frozen=True)
class Project:
    """A distribution, or a folder of source.

    Attributes:
        name: Its normalised name.
        version: Its version, if it has one.
        licence: What its metadata says, or `OWN_CODE` for a plain folder.
        files: A function that reads each of its own source files, by path; no tests are in it.
    """

    name: str
    version: str
    licence: str
    files: dict[str, Callable[[], bytes]]

    @property
    def split(self) -> str:
        """Where it belongs: "evaluation", which is never trained on, "valid" or "train"."""
        digit = hashlib.sha256(self.name.encode()).hexdigest()[0]
        if digit in "01":
            return "evaluation"
        return "valid" if digit == "2" else "train"

    @property
    def may_train_on(self) -> bool:
        """Whether its licence is permissive, or it is the user's own code."""
        is_permissive = _PERMISSIVE.search(self.licence) and not _RESTRICTIVE.search(self.licence)
        return self.licence == OWN_CODE or bool(is_permissive)


def projects_in(source: Path) -> Iterator[Project]:
    """Yield the projects of a wheel, a folder of wheels or installed packages, or plain source."""
    if source.resolve() == Path(sysconfig.get_path("stdlib")).resolve():
        yield Project("cpython", platform.python_version(), "PSF-2.0", _plain_files(source))
        return
    places = [source, *sorted(source.rglob("*.whl"))] if source.is_dir() else [source]
    found = [each for place in places for each in metadata.distributions(path=[str(place)])]
    for distribution in found:
        paths = [path for path in distribution.files or () if path.suffix == ".py"]
        files = {path.as_posix(): path.read_binary for path in paths if ".." not in path.parts}
        name = _normalised(distribution.name)
        yield Project(name, distribution.version, _licence(distribution), _own(files))
    if not found:
        yield Project(_normalised(source.resolve().name), "", OWN_CODE, _plain_files(source))


def _plain_files(folder: Path) -> dict[str, Callable[[], bytes]]:
    return _own({p.relative_to(folder).as_posix(): p.read_bytes for p in python_files(folder)})


def _own(files: dict[str, Callable[[], bytes]]) -> dict[str, Callable[[], bytes]]:
    return {path: read for path, read in sorted(files.items()) if not _NOT_OWN.search(path)}


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _licence(distribution: metadata.Distribution) -> str:
    fields = distribution.metadata
    classifiers = [c for c in fields.get_all("Classifier", []) if c.startswith("License ::")]
    stated = fields.get_all("License-Expression") or [c.split(" :: ")[-1] for c in classifiers]
    first_lines = [text.strip().partition("\n")[0][:80] for text in fields.get_all("License", [])]
    return "; ".join(stated or first_lines)
