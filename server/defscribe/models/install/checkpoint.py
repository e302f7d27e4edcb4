"""A Llama or Qwen2 checkpoint in the format of transformers, read a piece at a time."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, in which the weights come)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from defscribe.errors import DefscribeError
from defscribe.models.install.adapter import Adapter

_ROWS_PER_BLOCK = 4096


class Checkpoint:
    """The configuration and weights in a folder. Tensors come as float32 copies.

    Args:
        folder: The folder.
        adapter: The folder of a LoRA adapter, which is merged into the layers' weights.
    """

    def __init__(self, folder: Path, adapter: Path | None = None) -> None:
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        self.files: dict[str, Path] = {}
        for path in folder.glob("model*.safetensors"):
            with safe_open(path, "numpy") as weights:
                self.files |= dict.fromkeys(weights.keys(), path)
        if not self.files:
            raise DefscribeError(f"{folder} has no model.safetensors; no other format is loaded")
        self._adapter = Adapter(adapter, self.files) if adapter else None

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        with safe_open(self.files[name], "numpy") as weights:
            tensor = np.array(weights.get_tensor(name), np.float32)
        if self._adapter:
            self._adapter.merge_into(tensor, name)
        return tensor

    def layer(self, index: int) -> dict[str, NDArray[np.float32]]:
        """Return the tensors of one layer, under their names within it."""
        prefix = f"model.layers.{index}."
        names = [name for name in self.files if name.startswith(prefix)]
        return {name.removeprefix(prefix): self[name] for name in names}

    def token_rows(self, name: str, ids: Sequence[int]) -> NDArray[np.float32]:
        """Return the rows of some tokens from a matrix that has one for each token.

        Raises:
            ValueError: If the matrix has too few rows.
        """
        with safe_open(self.files[name], "numpy") as weights:
            matrix = weights.get_slice(name)
            if max(ids) >= matrix.get_shape()[0]:
                raise ValueError(f"the tokenizer has more tokens than {name}")
            return np.concatenate([matrix[row : row + 1] for row in ids]).astype(np.float32)

    def token_blocks(self, name: str) -> Iterator[NDArray[np.float32]]:
        """Yield all rows of such a matrix in blocks, as it may be the size of many layers."""
        with safe_open(self.files[name], "numpy") as weights:
            matrix = weights.get_slice(name)
            rows = matrix.get_shape()[0]
            for start in range(0, rows, _ROWS_PER_BLOCK):
                yield np.array(matrix[start : min(start + _ROWS_PER_BLOCK, rows)], np.float32)


def rotary_base(config: dict[str, Any]) -> float:
    """Return the base of the rotary positions, having checked that the layout is one we build.

    Raises:
        DefscribeError: If the model needs something that the build would silently leave out.
    """
    rotary = config.get("rope_parameters") or config.get("rope_scaling") or {}
    if feature := _unsupported_feature(config, rotary):
        raise DefscribeError(
            f"this model has {feature}, which defscribe cannot build; convert it with "
            "`ct2-transformers-converter --copy_files tokenizer.json` and name that folder"
        )
    return float(rotary.get("rope_theta") or config.get("rope_theta") or 10_000)


def _unsupported_feature(config: dict[str, Any], rotary: dict[str, Any]) -> str | None:
    if config.get("model_type") not in ("llama", "qwen2"):
        return f"the {config.get('model_type')!r} layout"
    if rotary.get("rope_type", rotary.get("type")) not in (None, "default"):
        return "scaled rotary positions"
    if config.get("quantization_config"):
        return "quantised weights"
    if config.get("use_sliding_window"):
        return "sliding-window attention"
    if config.get("hidden_act", "silu") != "silu":
        return "an activation other than SiLU"
    usual_head_size = config.get("hidden_size", 0) // config.get("num_attention_heads", 1)
    if config.get("head_dim") not in (None, usual_head_size):
        return "heads of a special size"
    return None
