"""Train a LoRA adapter for the docstring and body prompts."""

import itertools
import json
from pathlib import Path
from typing import Any

import peft
import torch
from safetensors.torch import save_file
from torch.nn import functional
from transformers import AutoModelForCausalLM

from defscribe.models.catalog import ADAPTER_CONFIG, ADAPTER_WEIGHTS, find_model
from defscribe.models.install import checkpoint_folder
from defscribe.models.tokenizer import ChatTokenizer
from model_export.generator.examples import Example, examples
from model_export.training import Recipe, record_corpus, record_stage, train

_RANK = 8
# The backward pass stops at the lowest layer that has an adapter, which saves a fifth of the time.
_UPPER_SHARE = 5 / 8
_LAYERS = [f"{name}_proj" for name in ("q", "k", "v", "o", "gate", "up", "down")]


def train_adapter(
    corpus: Path, model: str, start: Path | None, output: Path, recipe: Recipe
) -> None:
    """Train an adapter and write it in PEFT's format.

    Args:
        corpus: The corpus.
        model: The base model, as the `model` setting names it.
        start: An adapter to go on from. Use a new seed with it, or the same examples come again.
        output: The folder for the result.
        recipe: How long and how fast.
    """
    torch.manual_seed(recipe.seed)
    source = checkpoint_folder(find_model(model))
    tokenizer = ChatTokenizer(source)
    base = AutoModelForCausalLM.from_pretrained(source, dtype=torch.bfloat16)
    depth = base.config.num_hidden_layers
    upper = list(range(round(depth * (1 - _UPPER_SHARE)), depth))
    config = peft.LoraConfig(
        r=_RANK, lora_alpha=2 * _RANK, target_modules=_LAYERS, layers_to_transform=upper
    )
    tuned = (
        peft.PeftModel.from_pretrained(base, start, is_trainable=True)
        if start
        else peft.get_peft_model(base, config)
    )

    def loss_of(batch: list[Example]) -> torch.Tensor:
        return torch.stack([example_loss(base, tokenizer, each) for each in batch]).mean()

    stream = examples(corpus, "train", tokenizer, recipe.seed)
    batches = (list(itertools.islice(stream, recipe.batch_size)) for _ in itertools.count())
    curve = train(tuned, batches, loss_of, recipe)

    output.mkdir(parents=True, exist_ok=True)
    weights = {name: each.half() for name, each in peft.get_peft_model_state_dict(tuned).items()}
    save_file(weights, output / ADAPTER_WEIGHTS)
    keys = ("peft_type", "r", "lora_alpha", "layers_to_transform")
    kept = {key: getattr(tuned.peft_config["default"], key) for key in keys}
    (output / ADAPTER_CONFIG).write_text(
        json.dumps(
            kept | {"target_modules": _LAYERS, "base_model_name_or_path": str(find_model(model))}
        )
        + "\n"
    )
    record_stage(output, "adapter", recipe, start, loss=curve)
    record_corpus(output, corpus)


def example_loss(model: Any, tokenizer: ChatTokenizer, example: Example) -> torch.Tensor:
    """Return the mean loss of an example's targets.

    The rows go into one sequence, in which each sees the prompt and itself alone and counts its
    positions from the prompt's end. That is what the server computes, for one pass of the prompt.
    """
    tokens, groups = list(example.prompt), [0] * len(example.prompt)
    positions = list(range(len(tokens)))
    places: list[int] = []
    targets: list[str] = []
    for number, (cue, target) in enumerate(example.rows, 1):
        row = cue + target[:-1]
        places += range(len(tokens) + len(cue) - 1, len(tokens) + len(row))
        positions += range(len(example.prompt), len(example.prompt) + len(row))
        tokens += row
        groups += [number] * len(row)
        targets += target

    def tensor(values: list[int]) -> torch.Tensor:
        return torch.tensor(values, device=model.device)

    group = tensor(groups)
    sees = ((group[None] == 0) | (group[None] == group[:, None])).tril()
    states = model.model(
        input_ids=tensor(tokenizer.ids(tokens))[None],
        position_ids=tensor(positions)[None],
        attention_mask=sees[None, None],
        use_cache=False,
    ).last_hidden_state
    logits = model.lm_head(states[0, tensor(places)])
    return functional.cross_entropy(logits.float(), tensor(tokenizer.ids(targets)))
