"""Load a generator in torch, and write it in a form that the `model` setting takes."""

import json
import re
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from defscribe.models.install.adapter import read_adapter, write_adapter
from defscribe.models.install.registry import ADAPTER_CONFIG, HubModel, Model
from defscribe.models.install.setup import checkpoint_folder
from defscribe.models.tokenizer import NEWEST_PROMPTS, TUNED_MARK
from model_export.training.precision import training_dtype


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
        base = _with_adapter(base, adapter).merge_and_unload()
    return base.requires_grad_(True)


def load_adapted(model: Model, rank: int, trained_share: float) -> Any:
    """Return a model whose adapter trains: the one that it has, or else a new one of some rank.

    Only a share of the layers train, from the top. The backward pass stops below them.
    """
    base = load_base(model, training_dtype())
    depth = base.config.num_hidden_layers
    lowest = round(depth * (1 - trained_share))
    if adapter := adapter_of(model):
        tuned = _with_adapter(base, adapter)
    else:
        layers = {name.rpartition(".")[2] for name, _ in base.named_modules()}
        targets = sorted(name for name in layers if name.endswith("_proj")) or ["q", "v"]
        config = peft.LoraConfig(
            r=rank,
            lora_alpha=2 * rank,
            target_modules=targets,
            layers_to_transform=list(range(lowest, depth)),
        )
        tuned = peft.get_peft_model(base, config)
    for name, parameter in tuned.named_parameters():
        if (layer := re.search(r"\.(\d+)\.", name)) and int(layer[1]) < lowest:
            parameter.requires_grad_(False)
    for module in tuned.modules():
        module.cast_input_dtype_enabled = False  # Autocast would only cast it back.
    return tuned


def _with_adapter(base: Any, folder: Path) -> Any:
    """Add an adapter to a model. PEFT's own loader does not know the int8 form."""
    config = peft.LoraConfig.from_pretrained(str(folder))
    config.inference_mode, config.base_model_name_or_path = False, None
    tuned = peft.get_peft_model(base, config)
    weights = {name: torch.from_numpy(each) for name, each in read_adapter(folder).items()}
    peft.set_peft_model_state_dict(tuned, weights)
    return tuned


def adapter_of(model: Model) -> Path | None:
    """Return the folder of a model's adapter, if it has one."""
    return model.adapter if isinstance(model, HubModel) else None


def save(network: Any, base: Model, output: Path, int8: bool = False) -> None:
    """Write an adapter in PEFT's format, or a whole checkpoint, and mark it as tuned."""
    if isinstance(network, peft.PeftModel):
        weights = peft.get_peft_model_state_dict(network, save_embedding_layers=False)
        write_adapter(
            {name: each.float().cpu().numpy() for name, each in weights.items()}, output, int8
        )
        config = network.peft_config["default"].to_dict()
        kept = {k: config[k] for k in ("peft_type", "r", "lora_alpha", "layers_to_transform")}
        kept["target_modules"] = sorted(config["target_modules"])
        kept["base_model_name_or_path"] = str(base)
        (output / ADAPTER_CONFIG).write_text(json.dumps(kept) + "\n")
    else:
        network.save_pretrained(output)
    (output / TUNED_MARK).write_text(json.dumps({"prompts": NEWEST_PROMPTS}) + "\n")
