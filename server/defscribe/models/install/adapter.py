"""LoRA adapters on disk: PEFT's files, and the same with each factor stored as int8.

In the int8 form every tensor `<name>` has a float32 tensor `<name>.scale` beside it, with one
number a row. The row's values are its integers times that number.
"""

import json
import re
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, in which PEFT may save)
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from defscribe.errors import DefscribeError
from defscribe.models.install.registry import ADAPTER_CONFIG, ADAPTER_WEIGHTS

_SCALE = ".scale"
_FACTOR = re.compile(r"base_model\.model\.(?P<layer>.+_proj)\.lora_(?P<side>[AB])\.weight")
_UNSUPPORTED_OPTIONS = ("use_rslora", "rank_pattern", "alpha_pattern")


def read_adapter(folder: Path) -> dict[str, NDArray[np.float32]]:
    """Return an adapter's tensors under PEFT's names, in whichever form they are stored.

    Raises:
        DefscribeError: If an int8 tensor lacks its scales.
    """
    stored = load_file(folder / ADAPTER_WEIGHTS)
    tensors = {}
    for name, values in stored.items():
        if name.endswith(_SCALE):
            continue
        tensors[name] = values.astype(np.float32)
        if values.dtype == np.int8:
            scales = stored.get(name + _SCALE)
            if scales is None or scales.shape != values.shape[:1]:
                raise DefscribeError(f"the adapter in {folder} lacks the row scales of {name}")
            tensors[name] *= scales[:, None]
    return tensors


def write_adapter(tensors: Mapping[str, NDArray[np.float32]], folder: Path, int8: bool) -> None:
    """Write the weights file of an adapter. Its configuration is left to the caller.

    Args:
        tensors: The factors, under PEFT's names.
        folder: An existing folder.
        int8: Whether to halve the file. Otherwise it is float16, which PEFT itself can load.
    """
    stored: dict[str, NDArray[Any]] = {}
    for name, values in tensors.items():
        if int8:
            stored[name], multipliers = quantise_rows(values.astype(np.float32, "C"))
            stored[name + _SCALE] = 1 / multipliers
        else:
            stored[name] = values.astype(np.float16, "C")
    (folder / ADAPTER_WEIGHTS).write_bytes(save(stored))


def quantise_rows(matrix: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return a matrix as int8, and what each row was multiplied by.

    The matrix is overwritten, which spares the build a copy of each.
    """
    peaks = np.maximum(matrix.max(axis=1), -matrix.min(axis=1))
    multipliers = (127 / np.where(peaks > 1e-30, peaks, 127)).astype(np.float32)
    matrix *= multipliers[:, None]
    return np.rint(matrix, out=matrix).astype(np.int8), multipliers


class Adapter:
    """A plain LoRA adapter, ready to be merged into a model's weights.

    Args:
        folder: The adapter's folder.
        weight_names: The names of the model's tensors.

    Raises:
        DefscribeError: If it is another kind of adapter, or for another model.
    """

    def __init__(self, folder: Path, weight_names: Container[str]) -> None:
        config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
        is_plain = not any(config.get(option) for option in _UNSUPPORTED_OPTIONS)
        self._factors: dict[str, dict[str, NDArray[np.float32]]] = {}
        for name, tensor in read_adapter(folder).items():
            factor = _FACTOR.fullmatch(name)
            if not is_plain or not factor or f"{factor['layer']}.weight" not in weight_names:
                raise DefscribeError(f"{folder} is not a plain LoRA adapter for this model")
            self._factors.setdefault(f"{factor['layer']}.weight", {})[factor["side"]] = tensor
        self._strength: float = config["lora_alpha"] / config["r"]

    def merge_into(self, weight: NDArray[np.float32], name: str) -> None:
        """Add the adapter's change, if it has one, to the model's tensor of some name."""
        if factors := self._factors.get(name):
            weight += self._strength * factors["B"] @ factors["A"]
