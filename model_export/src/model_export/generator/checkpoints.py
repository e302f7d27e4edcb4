"""Load a generator in torch, and write it in a form that the `model` setting takes."""

import json
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from safetensors.torch import save_file

from defscribe.models.install.registry import ADAPTER_CONFIG, ADAPTER_WEIGHTS, HubModel, Model
from defscribe.models.install.setup import checkpoint_folder
from defscribe.models.tokenizer import TUNED_MARK
from model_export.training.precision import training_dtype

_RANK = 8
# The backward pass stops at the lowest layer that has an adapter, which saves a fifth of the time.
_UPPER_SHARE = 5 / 8


def load_base(model: Model, dtype: torch.dtype) -> Any:
    """Return a model without any adapter that it has."""
    source = checkpoint_folder(model)
    is_translator = transformers.AutoConfig.from_pretrained(source).is_encoder_decoder
    kind = (
        transformers.AutoModelForSeq2SeqLM if is_translator else transformers.AutoModelForCausalLM
    )
    # On a CPU, plain attention is several times as fast as the fused kind at these lengths.
    attention = None if torch.cuda.is_available() else "eager"
    return kind.from_pretrained(source, dtype=dtype, attn_implementation=attention)


def load_merged(model: Model) -> Any:
    """Return a model in float32, with any adapter merged into it."""
    base = load_base(model, torch.float32)
    if adapter := adapter_of(model):
        base = peft.PeftModel.from_pretrained(base, adapter).merge_and_unload()
    return base.requires_grad_(True)


def load_adapted(model: Model) -> Any:
    """Return a model whose adapter trains: the one that it has, or else a new one."""
    base = load_base(model, training_dtype())
    if adapter := adapter_of(model):
        tuned: Any = peft.PeftModel.from_pretrained(base, adapter, is_trainable=True)
    else:
        depth = base.config.num_hidden_layers
        layers = {name.rpartition(".")[2] for name, _ in base.named_modules()}
        targets = sorted(name for name in layers if name.endswith("_proj")) or ["q", "v"]
        upper = list(range(round(depth * (1 - _UPPER_SHARE)), depth))
        config = peft.LoraConfig(
            r=_RANK, lora_alpha=2 * _RANK, target_modules=targets, layers_to_transform=upper
        )
        tuned = peft.get_peft_model(base, config)
    for module in tuned.modules():
        module.cast_input_dtype_enabled = False  # Autocast would only cast it back.
    return tuned


def adapter_of(model: Model) -> Path | None:
    """Return the folder of a model's adapter, if it has one."""
    return model.adapter if isinstance(model, HubModel) else None


def save(network: Any, base: Model, output: Path) -> None:
    """Write an adapter in PEFT's format, or a whole checkpoint, and mark it as tuned."""
    if isinstance(network, peft.PeftModel):
        weights = peft.get_peft_model_state_dict(network, save_embedding_layers=False)
        save_file({name: each.half() for name, each in weights.items()}, output / ADAPTER_WEIGHTS)
        config = network.peft_config["default"].to_dict()
        kept = {k: config[k] for k in ("peft_type", "r", "lora_alpha", "layers_to_transform")}
        kept["target_modules"] = sorted(config["target_modules"])
        kept["base_model_name_or_path"] = str(base)
        (output / ADAPTER_CONFIG).write_text(json.dumps(kept) + "\n")
    else:
        network.save_pretrained(output)
    (output / TUNED_MARK).write_text('{"prompts": 1}\n')
