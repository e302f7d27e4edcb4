"""Start a generator from a model that knows no ChatML, such as T5 or GPT-2.

T5 also gets a tokenizer that round-trips Python, and PyMT5's pretraining by masked spans.
"""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from defscribe.errors import DefscribeError
from defscribe.models.install.registry import find_model
from defscribe.models.install.setup import checkpoint_folder
from defscribe.models.tokenizer import END_OF_TURN, START_OF_TURN, ChatTokenizer
from model_export.corpus.records import read_files
from model_export.generator.checkpoints import load_merged
from model_export.generator.example import Example, Row
from model_export.generator.losses import batch_loss
from model_export.training.loop import train
from model_export.training.recipe import Recipe, record_corpus, record_stage

MASKS = [f"<mask {number}>" for number in range(64)]

_VOCABULARY = 12_000
_TOKENIZER_FILES = 800
_LONGEST_SPAN = 3
_SPAN_CHANCE = 0.09
_LENGTH = 160


def prepare(corpus: Path, output: Path, model: str) -> None:
    """Write a checkpoint with a tokenizer that the server can use, ready for training in full."""
    base = find_model(model)
    network = load_merged(base)
    old = Tokenizer.from_file(str(checkpoint_folder(base) / "tokenizer.json"))
    if network.config.is_encoder_decoder:
        texts = [file.text for file in read_files(corpus, "train")]
        new = code_tokenizer(random.Random(0).sample(texts, min(len(texts), _TOKENIZER_FILES)))
    else:
        new = Tokenizer.from_str(old.to_str())
        new.add_special_tokens([START_OF_TURN, END_OF_TURN])
    _carry_embeddings(network, old, new)
    network.config.eos_token_id = new.token_to_id(END_OF_TURN)
    # No example is seen twice, so dropout would only slow the training down.
    network.config.update({key: 0.0 for key in network.config.to_dict() if "drop" in key})
    network.save_pretrained(output)
    new.save(str(output / "tokenizer.json"))
    print(f"{output} has {new.get_vocab_size():,} tokens")


def code_tokenizer(texts: list[str]) -> Tokenizer:
    """Train a byte-level tokenizer, which loses no white space and knows no unknown character."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=_VOCABULARY,
        # T5 starts its decoder with token 0.
        special_tokens=["<pad>", START_OF_TURN, END_OF_TURN, *MASKS],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def pretrain_spans(corpus: Path, output: Path, recipe: Recipe, model: Path) -> None:
    """Teach a prepared T5 to restore the spans that were cut out of some Python."""
    torch.manual_seed(recipe.seed)
    network, tokenizer = load_merged(model), ChatTokenizer(model)
    if not network.config.is_encoder_decoder or MASKS[0] not in tokenizer.controls:
        raise DefscribeError(f"{model} is not a T5 that `defscribe-train prepare` wrote")
    texts = [file.text for file in read_files(corpus, "train")]

    def batches(seed: int) -> Iterator[list[Example]]:
        chance = random.Random(seed)
        while True:
            pieces = (_piece(text, chance) for text in chance.choices(texts, k=recipe.batch_size))
            yield [masked(tokenizer.split(piece)[:_LENGTH], chance) for piece in pieces]

    def loss_of(batch: list[Example]) -> torch.Tensor:
        return batch_loss(network, tokenizer, batch)

    run = train(network, batches, loss_of, recipe, output)
    network.save_pretrained(output)
    (output / "tokenizer.json").write_bytes((model / "tokenizer.json").read_bytes())
    record_stage(output, "spans", recipe, model, **run.facts())
    record_corpus(output, corpus)


def masked(tokens: list[str], chance: random.Random) -> Example:
    """Put a mask in place of some spans; the target is each mask, and then what it stands for."""
    source: list[str] = []
    target: list[str] = []
    masks, rest = MASKS[::-1], iter(tokens)
    for token in rest:
        if masks and chance.random() < _SPAN_CHANCE and not (source and source[-1] in MASKS):
            source.append(masks.pop())
            target += [source[-1], token, *islice(rest, chance.randrange(_LONGEST_SPAN))]
        else:
            source.append(token)
    return Example([START_OF_TURN, *source], [Row([], [*target, END_OF_TURN])])


def _piece(text: str, chance: random.Random) -> str:
    start = text.rfind("\n", 0, chance.randrange(len(text))) + 1
    return text[start : start + 8 * _LENGTH]


def _carry_embeddings(network: Any, old: Tokenizer, new: Tokenizer) -> None:
    """Start each new token at the mean of the old tokens that spell it."""
    before = network.get_input_embeddings().weight.detach().clone()
    network.resize_token_embeddings(new.get_vocab_size(), mean_resizing=False)
    after = network.get_input_embeddings().weight.data
    ending = old.id_to_token(network.config.eos_token_id) or ""
    counterparts = {mask: f"<extra_id_{number}>" for number, mask in enumerate(MASKS)}
    counterparts |= {"<pad>": "<pad>", START_OF_TURN: ending, END_OF_TURN: ending}
    # A decoder keeps its tokens, and only gains the marks of a turn.
    first = 0 if network.config.is_encoder_decoder else old.get_vocab_size()
    for index in range(first, len(after)):
        text = counterparts.get(new.id_to_token(index) or "") or new.decode([index])
        after[index] = before[old.encode(text, add_special_tokens=False).ids or slice(None)].mean(0)
    # Tokens that the old tokenizer could not tell apart, such as kinds of white space, must differ.
    noise = torch.randn(after[first:].shape, generator=torch.Generator().manual_seed(0))
    after[first:] += 0.3 * before.std() * noise
