"""Turn a Llama or Qwen2 checkpoint into an int8 CTranslate2 model, with NumPy alone."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec

from defscribe.models.install.adapter import quantise_rows
from defscribe.models.install.checkpoint import Checkpoint, rotary_base
from defscribe.models.install.smoothing import Floats, Layer, Smoother, calibration_ids
from defscribe.models.tokenizer import END_OF_TURN, TUNED_MARK, ChatTokenizer, prompts_version

_EMBEDDINGS = "model.embed_tokens.weight"
_OUTPUT = "lm_head.weight"


def convert(
    source: Path,
    target: Path,
    progress: Callable[[float], None],
    adapter: Path | None = None,
    smooth: bool = True,
) -> None:
    """Write the CTranslate2 model of a checkpoint, with its tokenizer.

    Args:
        source: A folder with config.json, tokenizer.json and safetensors weights.
        target: An empty folder for the result.
        progress: Called with the share of the work that is done.
        adapter: A LoRA adapter to merge in.
        smooth: Whether to smooth the model. Without that, it is what CTranslate2's own converter
            writes, which is of use only to compare with.
    """
    checkpoint, tokenizer = Checkpoint(source, adapter), ChatTokenizer(source)
    is_tuned = prompts_version(adapter or source) > 0
    spec = _empty_spec(checkpoint.config, tokenizer)
    decoder = spec.decoder
    smoother = None
    if smooth:
        embedded = checkpoint.token_rows(_EMBEDDINGS, calibration_ids(tokenizer))
        smoother = Smoother(checkpoint.config, rotary_base(checkpoint.config), embedded)

    for index, layer_spec in enumerate(decoder.layer):
        progress(index / (len(decoder.layer) + 1))
        layer = checkpoint.layer(index)
        if smoother:
            smoother.smooth_layer(layer)
        _fill_layer(layer_spec, layer)
        del layer  # Frees it before the next is read.
    _fill_weight(decoder.embeddings, checkpoint.token_blocks(_EMBEDDINGS))
    _fill_output(decoder, checkpoint, smoother)

    spec.validate()
    spec.optimize()
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    if is_tuned:
        shutil.copyfile((adapter or source) / TUNED_MARK, target / TUNED_MARK)
    progress(1)


def _empty_spec(config: dict[str, Any], tokenizer: ChatTokenizer) -> Any:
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
    spec.register_vocabulary(tokenizer.vocabulary(config["vocab_size"]))
    spec.config.bos_token = spec.config.eos_token = spec.config.unk_token = END_OF_TURN
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    spec.decoder.scale_embeddings = False
    return spec


def _fill_layer(spec: Any, layer: Layer) -> None:
    attention, ffn = spec.self_attention, spec.ffn
    attention.layer_norm.gamma = layer["input_layernorm.weight"]
    _fill_linear(attention.linear[0], layer, *(f"self_attn.{letter}_proj" for letter in "qkv"))
    _fill_linear(attention.linear[1], layer, "self_attn.o_proj")
    ffn.layer_norm.gamma = layer["post_attention_layernorm.weight"]
    _fill_linear(ffn.linear_0, layer, "mlp.gate_proj")
    _fill_linear(ffn.linear_0_noact, layer, "mlp.up_proj")
    _fill_linear(ffn.linear_1, layer, "mlp.down_proj")


def _fill_output(decoder: Any, checkpoint: Checkpoint, smoother: Smoother | None) -> None:
    """Fill the last norm and the output layer. Smoothing unties the latter from the embeddings."""
    is_tied = checkpoint.config.get("tie_word_embeddings") or _OUTPUT not in checkpoint.files
    name = _EMBEDDINGS if is_tied else _OUTPUT
    norm_weight = checkpoint["model.norm.weight"]
    blocks = checkpoint.token_blocks(name)
    if smoother:
        # What all rows share changes no probability, and would use up their eight bits.
        mean, peaks = _column_means_and_spreads(checkpoint.token_blocks(name))
        scales = smoother.output_scales(norm_weight, peaks)
        norm_weight /= scales
        blocks = ((block - mean) * scales for block in blocks)
    decoder.layer_norm.gamma = norm_weight
    _fill_weight(decoder.projection, blocks)


def _column_means_and_spreads(blocks: Iterable[Floats]) -> tuple[Floats, Floats]:
    """Return the mean of each column of a matrix, and how far its values reach from that mean."""
    rows, sums, highest, lowest = 0, [], [], []
    for block in blocks:
        rows += len(block)
        sums.append(block.sum(axis=0))
        highest.append(block.max(axis=0))
        lowest.append(block.min(axis=0))
    mean = np.sum(sums, axis=0) / rows
    return mean, np.maximum(np.max(highest, axis=0) - mean, mean - np.min(lowest, axis=0))


def _fill_linear(spec: Any, layer: Layer, *names: str) -> None:
    """Stack the named linear layers into one."""
    _fill_weight(spec, [layer[f"{name}.weight"] for name in names])
    if f"{names[0]}.bias" in layer:
        spec.bias = np.concatenate([layer[f"{name}.bias"] for name in names])


def _fill_weight(spec: Any, blocks: Iterable[Floats]) -> None:
    """Stack some blocks of rows into one int8 matrix."""
    quantised = [quantise_rows(block) for block in blocks]
    spec.weight = np.concatenate([integers for integers, _ in quantised])
    spec.weight_scale = np.concatenate([multipliers for _, multipliers in quantised])
