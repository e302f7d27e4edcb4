"""Fetch a model's files from the Hugging Face Hub: the only code that opens a connection."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

# The library reads this on import. Without it, it also reports which tools are installed.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import httpx2
import huggingface_hub as hub
from huggingface_hub import errors as hub_errors
from huggingface_hub.utils.tqdm import silent_tqdm
from tqdm import tqdm

from defscribe.errors import DefscribeError
from defscribe.models.install.registry import HubModel

_WEIGHTS = "model.safetensors"
_INDEX = "model.safetensors.index.json"
_ABANDONED_AFTER_SECONDS = 600
_FAILURES = (
    hub_errors.HfHubHTTPError,
    hub_errors.LocalEntryNotFoundError,
    hub_errors.OfflineModeIsEnabled,
    httpx2.HTTPError,
    RuntimeError,  # What the Xet transport raises when a connection drops.
)


class Download:
    """One revision of a model, in the Hugging Face cache that other tools share.

    Args:
        model: The model.
        record: The file that keeps the revision of a model that has none pinned.
    """

    def __init__(self, model: HubModel, record: Path) -> None:
        self._model = model
        self._record = record
        self._revision = model.revision
        if not self._revision and record.is_file():
            self._revision = record.read_text()

    def megabytes_missing(self) -> int:
        """Return the size of what must be fetched. Only an unlisted model's is asked of the Hub."""
        names = ["config.json", "tokenizer.json", *self._weight_files(self._cached)]
        if self._revision and all(self._cached(name) for name in names):
            return 0
        if self._model.megabytes:
            return self._model.megabytes
        with self._clear_errors():
            sizes = [self._metadata(name).size or 0 for name in self._listed_weights()]
        return max(1, round(sum(sizes) / 1e6))

    def configuration(self) -> dict[str, Any]:
        """Fetch config.json alone, and from now on keep to the revision that it came from."""
        with self._clear_errors():
            path = self._fetch("config.json")
        if not self._revision:
            self._revision = path.parent.name
            self._record.write_text(self._revision)
        return dict(json.loads(path.read_bytes()))

    def files(self, progress: Callable[[float], None], again: bool = False) -> Path:
        """Fetch what is missing, or with `again` everything, and return the files' folder."""

        class Bar(tqdm):  # type: ignore[misc]
            def __init__(self, **options: Any) -> None:
                super().__init__(**options | {"disable": True})

            def update(self, n: float = 1) -> None:
                self.n: float = self.n + n
                progress(self.n / self.total if self.total else 0)

        with self._clear_errors():
            folder = self._fetch("tokenizer.json", again).parent
            # A killed download leaves its part behind, and the library never resumes it.
            for part in folder.parent.parent.glob("blobs/*.incomplete"):
                if time.time() - part.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    part.unlink(missing_ok=True)
            for name in self._listed_weights():
                self._fetch(name, again, Bar)
        return folder

    def _listed_weights(self) -> list[str]:
        """Return the names of the weights' files, asking the Hub only if they are not known."""
        if self._model.megabytes or self._cached(_WEIGHTS):
            return [_WEIGHTS]
        # Some mirrors do not say whether it is a file or the model that they lack, so the usual
        # file is asked for first.
        with suppress(hub_errors.RemoteEntryNotFoundError):
            if not self._cached(_INDEX) and self._metadata(_WEIGHTS):
                return [_WEIGHTS]
        return self._weight_files(self._fetch)

    def _weight_files(self, get: Callable[[str], Path | None]) -> list[str]:
        index = get(_INDEX)
        if not index:
            return [_WEIGHTS]
        return sorted(set(json.loads(index.read_bytes())["weight_map"].values()))

    def _cached(self, name: str) -> Path | None:
        path = hub.try_to_load_from_cache(self._model.repository, name, revision=self._revision)
        return Path(path) if isinstance(path, str) else None

    def _fetch(self, name: str, again: bool = False, bar: Any = None) -> Path:
        path = hub.hf_hub_download(
            self._model.repository,
            name,
            revision=self._revision,
            force_download=again,
            tqdm_class=bar or silent_tqdm,
        )
        return Path(path)

    def _metadata(self, name: str) -> hub.HfFileMetadata:
        url = hub.hf_hub_url(self._model.repository, name, revision=self._revision)
        return hub.get_hf_file_metadata(url)

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        name = self._model.repository
        try:
            yield
        except hub_errors.RemoteEntryNotFoundError as error:
            raise DefscribeError(
                f"{name} lacks config.json, tokenizer.json or weights in safetensors format"
            ) from error
        except _FAILURES as error:
            cause = error if isinstance(error, hub_errors.HfHubHTTPError) else error.__cause__
            if isinstance(cause, hub_errors.HfHubHTTPError):
                raise DefscribeError(
                    f"huggingface.co refused {name} (HTTP {cause.response.status_code}); check "
                    "the name, and for a private or gated model set HF_TOKEN"
                ) from error
            raise DefscribeError(
                f"{name} could not be downloaded, because huggingface.co cannot be reached; "
                "check the connection and any proxy, then try again"
            ) from error
