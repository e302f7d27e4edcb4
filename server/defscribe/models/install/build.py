"""Turn a Llama or Qwen2 checkpoint into an int8 CTranslate2 model, with NumPy alone."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, in which the weights come)
import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from numpy.typing import NDArray
from safetensors import safe_open

from defscribe.errors import DefscribeError
from defscribe.models.install.adapter import Adapter
from defscribe.models.tokenizer import END_OF_TURN, TUNED_MARK, ChatTokenizer


class Checkpoint:
    """The configuration and weights in a transformers folder, read one tensor at a time.

    Args:
        folder: The folder.
        adapter: The folder of a LoRA adapter in PEFT's format, which is merged into the weights.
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


def rotary_base(config: dict[str, Any]) -> float:
    """Return the base of the rotary positions, having checked that the layout is one we build.

    Raises:
        DefscribeError: If the model needs something that `convert` would silently leave out.
    """
    rotary = config.get("rope_parameters") or config.get("rope_scaling") or {}
    heads = config.get("num_attention_heads", 1)
    unsupported = {
        f"the {config.get('model_type')!r} layout": config.get("model_type")
        not in ("llama", "qwen2"),
        "scaled rotary positions": rotary.get("rope_type", rotary.get("type")) not in _PLAIN,
        "quantised weights": config.get("quantization_config"),
        "sliding-window attention": config.get("use_sliding_window"),
        "an activation other than SiLU": config.get("hidden_act", "silu") != "silu",
        "heads of a special size": config.get("head_dim")
        not in (None, config.get("hidden_size", 0) // heads),
    }
    for what, present in unsupported.items():
        if present:
            raise DefscribeError(
                f"this model has {what}, which defscribe cannot build; convert it with "
                "`ct2-transformers-converter --copy_files tokenizer.json` and name that folder"
            )
    return float(rotary.get("rope_theta") or config.get("rope_theta") or 10_000)


_PLAIN = (None, "default")


def convert(
    source: Path, target: Path, progress: Callable[[float], None], adapter: Path | None = None
) -> None:
    """Write the CTranslate2 model of a checkpoint, with its tokenizer.

    Args:
        source: A folder with config.json, tokenizer.json and safetensors weights.
        target: An empty folder for the result.
        progress: Called with the share of the layers that is done.
        adapter: A LoRA adapter to merge in.
    """
    checkpoint = Checkpoint(source, adapter)
    config = checkpoint.config
    base = rotary_base(config)
    heads = config["num_attention_heads"]
    key_heads = config.get("num_key_value_heads") or heads
    spec = transformer_spec.TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        heads,
        activation=common_spec.Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=0,
        rotary_interleave=False,
        rotary_base=base,
        num_heads_kv=None if key_heads == heads else key_heads,
    )
    spec.register_vocabulary(ChatTokenizer(source).vocabulary(config["vocab_size"]))
    spec.config.bos_token = spec.config.eos_token = spec.config.unk_token = END_OF_TURN
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]

    decoder = spec.decoder
    decoder.scale_embeddings = False
    decoder.layer_norm.gamma = checkpoint["model.norm.weight"]
    tied = config.get("tie_word_embeddings") or "lm_head.weight" not in checkpoint.files
    _fill(decoder.embeddings, checkpoint, "model.embed_tokens")
    _fill(decoder.projection, checkpoint, "model.embed_tokens" if tied else "lm_head")
    for index, layer in enumerate(decoder.layer):
        _fill_layer(layer, checkpoint, f"model.layers.{index}")
        progress((index + 1) / len(decoder.layer))

    spec.validate()
    spec.optimize()  # Stores tied weights once.
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    if (mark := (adapter or source) / TUNED_MARK).is_file():
        shutil.copyfile(mark, target / TUNED_MARK)


def _fill_layer(layer: Any, checkpoint: Checkpoint, name: str) -> None:
    attention, ffn = layer.self_attention, layer.ffn
    attention.layer_norm.gamma = checkpoint[f"{name}.input_layernorm.weight"]
    _fill(attention.linear[0], checkpoint, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
    _fill(attention.linear[1], checkpoint, f"{name}.self_attn.o_proj")
    ffn.layer_norm.gamma = checkpoint[f"{name}.post_attention_layernorm.weight"]
    _fill(ffn.linear_0, checkpoint, f"{name}.mlp.gate_proj")
    _fill(ffn.linear_0_noact, checkpoint, f"{name}.mlp.up_proj")
    _fill(ffn.linear_1, checkpoint, f"{name}.mlp.down_proj")


def _fill(linear: Any, checkpoint: Checkpoint, *names: str) -> None:
    """Stack the named layers into one, and quantise it at once so that no float copy is kept."""
    weight = np.concatenate([checkpoint[f"{name}.weight"] for name in names])
    peak = np.maximum(weight.max(axis=1), -weight.min(axis=1))
    linear.weight_scale = 127 / np.where(peak > 1e-30, peak, np.float32(127))
    weight *= linear.weight_scale[:, None]
    linear.weight = np.rint(weight, out=weight).astype(np.int8)
    if f"{names[0]}.bias" in checkpoint.files:
        linear.bias = np.concatenate([checkpoint[f"{name}.bias"] for name in names])
