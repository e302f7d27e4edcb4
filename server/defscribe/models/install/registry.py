"""The models that have short names, and what the `model` setting can name besides."""

import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from defscribe.cache import WEIGHTS
from defscribe.errors import DefscribeError
from defscribe.models.install.best_record import read_record


@dataclass(frozen=True)
class HubModel:
    """A model on the Hugging Face Hub.

    Attributes:
        repository: Its name there.
        revision: The pinned commit. Without one, the commit of the first download is kept.
        megabytes: The size of the download, where it is known without asking the Hub.
        adapter: The folder of a LoRA adapter to merge into it.
    """

    repository: str
    revision: str | None = None
    megabytes: int | None = None
    adapter: Path | None = None

    def __str__(self) -> str:
        return self.repository


Model = HubModel | Path

ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
SHORT_NAMES = {
    "smollm2-135m": HubModel(
        "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac", 271
    ),
    "smollm2-360m": HubModel(
        "HuggingFaceTB/SmolLM2-360M-Instruct", "a10cc1512eabd3dde888204e902eca88bddb4951", 726
    ),
    "smollm2-1.7b": HubModel(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct", "31b70e2e869a7173562077fd711b654946d38674", 3425
    ),
    # These two sizes are two bytes for each published parameter.
    "qwen2.5-coder-0.5b": HubModel("Qwen/Qwen2.5-Coder-0.5B-Instruct", None, 1000),
    "qwen2.5-coder-1.5b": HubModel("Qwen/Qwen2.5-Coder-1.5B-Instruct", None, 3100),
}
_ADAPTER_BASES = {
    "defscribe-360m": "smollm2-360m",
    "defscribe-1.7b": "smollm2-1.7b",
    "fast": "smollm2-135m",
}
# Ours come later, so that a repository's name means the model as it comes.
SHORT_NAMES |= {
    name: replace(SHORT_NAMES[base], adapter=WEIGHTS / name)
    for name, base in _ADAPTER_BASES.items()
}

# `best` is the preferred model, unless its set-up on this machine had to fall back.
BEST = "best"
BEST_PREFERRED = "qwen2.5-coder-1.5b"
BEST_FALLBACK = "defscribe-1.7b"
SHORT_NAMES[BEST] = SHORT_NAMES[BEST_PREFERRED]


def find_model(name: str) -> Model:
    """Return the model that a short name, a Hub name or an absolute path stands for.

    A relative path is not taken, since a project could then supply the folder.

    Raises:
        DefscribeError: If the name is none of these, or the folder is missing.
    """
    if name.lower() == BEST:
        record = read_record()
        if record and record.fallback_reason:
            return SHORT_NAMES[BEST_FALLBACK]
    for short_name, model in SHORT_NAMES.items():
        if name.lower() in (short_name, model.repository.lower()):
            return model
    folder = Path(os.path.expanduser(name))  # noqa: PTH111  (Path's raises for an unknown user)
    if folder.is_absolute():
        if not folder.is_dir():
            raise DefscribeError(f"the model folder {folder} does not exist")
        return _adapted(folder) if (folder / ADAPTER_CONFIG).is_file() else folder
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        return HubModel(name)
    raise DefscribeError(
        f"unknown model {name!r}: use one of {', '.join(SHORT_NAMES)}, "
        "a Hugging Face name such as owner/model, or the absolute path of a folder"
    )


def _adapted(folder: Path) -> HubModel:
    """Return the base model that an adapter names, with that adapter."""
    try:
        base = json.loads((folder / ADAPTER_CONFIG).read_bytes())["base_model_name_or_path"]
    except (OSError, ValueError, LookupError) as error:
        raise DefscribeError(f"{folder / ADAPTER_CONFIG} names no base model: {error!r}") from error
    model = None if Path(base).is_absolute() else find_model(base)
    if not isinstance(model, HubModel):
        raise DefscribeError(f"the adapter in {folder} needs a base model that is on the Hub")
    return replace(model, adapter=folder)
