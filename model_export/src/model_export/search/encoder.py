"""Contrastive training of the encoder, and its export to CTranslate2."""

import copy
import json
import shutil
from functools import partial
from pathlib import Path

import torch
from ctranslate2.converters import TransformersConverter
from transformers import AutoTokenizer

from model_export.search.bimodal import contrastive_loss, embed, load
from model_export.search.pairs import Pair, pair_batches, read_examples
from model_export.training.loop import train
from model_export.training.recipe import Recipe, record_corpus, record_stage


def train_encoder(
    corpus: Path, start: str, output: Path, recipe: Recipe, kept_share: float = 0.35
) -> None:
    """Train an encoder to put a question next to its function, and save it.

    Only a share of each weight's change is kept. Docstrings are not how people ask, and a model
    that has moved all the way towards them has forgotten much of that.
    """
    torch.manual_seed(recipe.seed)
    model, tokenizer = load(start)
    model.get_input_embeddings().requires_grad_(False)

    def loss_of(batch: list[Pair]) -> torch.Tensor:
        # Groups of like length waste less on padding.
        pairs = sorted(((query, text.views[-1]) for query, text in batch), key=lambda p: len(p[1]))
        queries, functions = (list(side) for side in zip(*pairs, strict=True))
        third = len(batch) // 3
        groups = [embed(model, tokenizer, part) for part in (functions[:third], functions[third:])]
        return contrastive_loss(embed(model, tokenizer, queries), torch.cat(groups))

    batches = partial(pair_batches, read_examples(corpus, "train"), recipe.batch_size)
    before = copy.deepcopy(model.state_dict())
    run = train(model, batches, loss_of, recipe, output)
    after = model.state_dict()
    model.load_state_dict({name: before[name].lerp(after[name], kept_share) for name in after})
    model.save_pretrained(output)
    tokenizer.save_pretrained(output)
    record_stage(output, "contrastive", recipe, Path(start), kept_share=kept_share, **run.facts())
    record_corpus(output, corpus)


def export_encoder(checkpoint: str, output: Path) -> None:
    """Write a checkpoint of BERT's or RoBERTa's layout as the int8 model that the server runs."""
    TransformersConverter(checkpoint).convert(str(output), quantization="int8", force=True)
    AutoTokenizer.from_pretrained(checkpoint).backend_tokenizer.save(
        str(output / "tokenizer.json"), False
    )
    vocabulary = output / "vocabulary.json"
    vocabulary.write_text(json.dumps(json.loads(vocabulary.read_bytes()), separators=(",", ":")))
    for name in ("training.json", "corpus.json"):
        if (Path(checkpoint) / name).is_file():
            shutil.copyfile(Path(checkpoint) / name, output / name)
