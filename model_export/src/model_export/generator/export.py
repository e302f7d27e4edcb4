"""Write a generator of any layout as a CTranslate2 model, and check that it is the same model."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import ctranslate2
import torch
import transformers

from defscribe.errors import DefscribeError
from defscribe.models.install.registry import find_model
from defscribe.models.install.setup import checkpoint_folder
from defscribe.models.tokenizer import END_OF_TURN, TUNED_MARK, ChatTokenizer
from model_export.generator.checkpoints import adapter_of, load_merged
from model_export.generator.example import Example, Row
from model_export.generator.losses import predictions

_SOURCE = "def mean(values, weights=None):\n    return sum(values) / len(values)"
_TARGET = ' Return the mean of some values.\n    """\n    if not values:\n        return 0.0\n'
# A wrong layout or rotary base gives differences of several nats.
_MOST_DIFFERENCE = 0.5


def export_generator(model: str, output: Path, quantization: str) -> None:
    """Write a folder that the `model` setting takes as it is.

    Raises:
        DefscribeError: If the folder is in use, or the result does not agree with the original.
    """
    if output.exists() and any(output.iterdir()):
        raise DefscribeError(f"{output} is not empty")
    found = find_model(model)
    source, network = checkpoint_folder(found), load_merged(found).eval()
    ChatTokenizer(source)  # Refuses a model that the server could not talk to.
    with tempfile.TemporaryDirectory() as scratch:
        merged, built = Path(scratch, "merged"), Path(scratch, "built")
        network.save_pretrained(merged)
        marks = dict.fromkeys(("bos_token", "eos_token", "unk_token", "pad_token"), END_OF_TURN)
        tokenizer = transformers.PreTrainedTokenizerFast(  # type: ignore[no-untyped-call]
            tokenizer_file=str(source / "tokenizer.json"), **marks
        )

        class Converter(ctranslate2.converters.TransformersConverter):  # type: ignore[misc]
            def load_tokenizer(self, *_: object, **__: object) -> Any:
                return tokenizer

        Converter(str(merged)).convert(str(built), quantization=quantization)
        shutil.copyfile(source / "tokenizer.json", built / "tokenizer.json")
        for name in (TUNED_MARK, "training.json", "corpus.json"):
            if (record := (adapter_of(found) or source) / name).is_file():
                shutil.copyfile(record, built / name)
        difference = parity(network, built)
        print(f"log probabilities differ from torch's by {difference:.3f} on average")
        if not difference <= _MOST_DIFFERENCE:
            raise DefscribeError("the exported model disagrees with the original; it was not kept")
        shutil.copytree(built, output, dirs_exist_ok=True)


@torch.no_grad()
def parity(network: Any, built: Path) -> float:
    """Return how far apart the log probabilities are that two forms of a model give one text."""
    tokenizer = ChatTokenizer(built)
    prompt, target = tokenizer.terse("docstring", _SOURCE), tokenizer.split(_TARGET)
    logits = predictions(
        network, tokenizer, [Example(prompt, [Row(target[:1], target[1:])])]
    ).logits
    expected = logits.log_softmax(-1)[range(len(logits)), tokenizer.ids(target[1:])]
    if network.config.is_encoder_decoder:
        [scored] = ctranslate2.Translator(str(built)).score_batch([prompt], [target])
        got = scored.log_probs[1 : len(target)]
    else:
        [scored] = ctranslate2.Generator(str(built)).score_batch([prompt + target])
        got = scored.log_probs[1 - len(target) :]
    return float((torch.tensor(got) - expected).abs().mean())
