"""A SmolLM2 checkpoint in the format of llama.cpp."""

import ctypes
import json
import logging
from pathlib import Path

import gguf
import llama_cpp
import numpy as np

from defscribe.models.install.checkpoint import Checkpoint, rotary_base

QUANTISATIONS = {
    "Q8_0": llama_cpp.LLAMA_FTYPE_MOSTLY_Q8_0,
    "Q4_0": llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0,
}


def quantised_weights(source: Path, folder: Path, quantisation: str) -> Path:
    """Return the GGUF file of a SmolLM2 checkpoint, writing it into `folder` if it is missing."""
    target = folder / f"{source.name}-{quantisation}.gguf"
    if not target.exists():
        folder.mkdir(parents=True, exist_ok=True)
        full, partial = target.with_suffix(".f16"), target.with_suffix(".partial")
        _write_gguf(source, full)
        logging.getLogger("llama-cpp-python").setLevel(logging.ERROR)
        options = llama_cpp.llama_model_quantize_default_params()
        options.ftype = QUANTISATIONS[quantisation]
        if llama_cpp.llama_model_quantize(bytes(full), bytes(partial), ctypes.byref(options)):
            raise RuntimeError(f"llama.cpp could not quantise {full}")
        full.unlink()
        partial.rename(target)
    return target


def _write_gguf(source: Path, target: Path) -> None:
    checkpoint = Checkpoint(source)
    config = checkpoint.config
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(target, "llama")
    for key, value in {
        "block_count": config["num_hidden_layers"],
        "context_length": config["max_position_embeddings"],
        "embedding_length": config["hidden_size"],
        "feed_forward_length": config["intermediate_size"],
        "attention.head_count": config["num_attention_heads"],
        "attention.head_count_kv": config["num_key_value_heads"],
        "rope.dimension_count": head_size,
    }.items():
        writer.add_uint32(f"llama.{key}", value)
    writer.add_float32("llama.rope.freq_base", rotary_base(config))
    writer.add_float32("llama.attention.layer_norm_rms_epsilon", config["rms_norm_eps"])
    _add_tokenizer(writer, source, config["eos_token_id"])

    # llama.cpp rotates neighbouring rows of a head; transformers pairs its two halves.
    pairs = np.arange(head_size).reshape(2, -1).T.ravel()
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name in checkpoint.files:
        tensor = checkpoint[name]
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            tensor = tensor.reshape(-1, head_size, tensor.shape[1])[:, pairs].reshape(tensor.shape)
        stored = tensor.astype(np.float16) if tensor.ndim > 1 else tensor
        writer.add_tensor(f"{names[name.removesuffix('.weight')]}.weight", stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer: gguf.GGUFWriter, source: Path, end_token: int) -> None:
    description = json.loads((source / "tokenizer.json").read_bytes())
    ids = description["model"]["vocab"]
    kinds = [gguf.TokenType.NORMAL] * len(ids)
    for token in description["added_tokens"]:
        kinds[token["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types(kinds)
    writer.add_token_merges(description["model"]["merges"])
    writer.add_eos_token_id(end_token)
    writer.add_add_bos_token(False)
