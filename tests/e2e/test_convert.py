import json

import ctranslate2
import numpy as np
import peft
import pytest
import torch
import transformers
from ctranslate2.converters import TransformersConverter

from checkpoints import tiny_checkpoint
from defscribe.errors import DefscribeError
from defscribe.features.docstring.fill import describe
from defscribe.models.decoding import BATCH_TOKENS, Request
from defscribe.models.install.build import convert, rotary_base
from defscribe.models.runtime import engine
from defscribe.syntax.module import Module
from support import AREA

IDS = [list(range(1000, 1900, 15))]


def logits(folder):
    # On a CPU without VNNI, int8 products of random weights saturate; a real model's seldom do.
    model = ctranslate2.Generator(str(folder), compute_type="float32")
    return np.array(model.forward_batch(IDS))[0]


@pytest.mark.parametrize(
    ("layout", "options"),
    [
        ("llama", {"tie_word_embeddings": True}),
        ("llama", {"num_key_value_heads": 4, "shard_size": "2MB"}),
        ("qwen2", {"tie_word_embeddings": True}),
    ],
)
def test_our_build_has_the_logits_of_the_librarys_and_of_torch(
    tmp_path, model_folder, layout, options
):
    source, ours, theirs = (tmp_path / name for name in ("source", "ours", "theirs"))
    model = tiny_checkpoint(source, layout, model_folder, **options)
    ours.mkdir()
    convert(source, ours, lambda share: None)

    class Converter(TransformersConverter):
        def load_model(self, *_, **__):
            return transformers.AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)

        def load_tokenizer(self, *_, **__):
            ends = dict.fromkeys(["bos_token", "eos_token", "unk_token"], "<|im_end|>")
            return transformers.PreTrainedTokenizerFast(
                tokenizer_file=str(source / "tokenizer.json"), **ends
            )

    Converter(str(source)).convert(str(theirs), quantization="int8")
    exact = model(torch.tensor(IDS)).logits[0].detach().numpy()
    assert np.abs(logits(ours) - logits(theirs)).max() < 1e-3
    assert np.corrcoef(logits(ours).ravel(), exact.ravel())[0, 1] > 0.995

    runs = engine.Engine(ours, "cpu")
    request = Request(runs.tokenizer.chat("Hi", ""), [["a"], ["b"]], lambda row, text: row == 0, 5)
    assert [each.finished for each in runs.decode(request)] == [True, False]
    prompt = ["a"] * (BATCH_TOKENS // 2 - 20)
    crowded = Request(prompt, [["a"], ["b"]], lambda row, text: False, 200, usual_tokens=10)
    short, long = sorted(len(each.text) for each in runs.decode(crowded))
    assert 0 < 2 * short < long


def test_a_merged_adapter_has_the_logits_that_peft_gives(tmp_path, model_folder):
    model = tiny_checkpoint(tmp_path / "source", "llama", model_folder)
    plain = model(torch.tensor(IDS)).logits[0].detach().numpy()
    config = peft.LoraConfig(
        r=4, lora_alpha=8, target_modules="all-linear", init_lora_weights=False
    )
    (tuned := peft.get_peft_model(model, config)).save_pretrained(tmp_path / "adapter")
    convert(tmp_path / "source", tmp_path, lambda share: None, tmp_path / "adapter")
    exact = tuned(torch.tensor(IDS)).logits[0].detach().numpy()
    assert np.corrcoef(logits(tmp_path).ravel(), exact.ravel())[0, 1] > 0.995
    assert np.corrcoef(plain.ravel(), exact.ravel())[0, 1] < 0.95


def test_the_rotary_base_is_read_from_older_configurations_too():
    assert rotary_base({"model_type": "qwen2", "rope_theta": 1e6, "rope_scaling": None}) == 1e6


@pytest.mark.parametrize(
    "config",
    ['{"model_type": "gpt2"}', '{"model_type": "llama", "rope_scaling": {"type": "yarn"}}'],
)
def test_a_layout_that_we_would_build_wrongly_is_refused(config):
    with pytest.raises(DefscribeError, match="ct2-transformers-converter"):
        rotary_base(json.loads(config))


@pytest.mark.parametrize(
    ("working", "fault", "note"),
    [
        (0, "Library libcublas.so.12 is not found or cannot be loaded", "the `gpu` extra"),
        (1, "CUDA failed with error out of memory", "out of memory"),
    ],
)
def test_a_gpu_that_fails_at_once_or_later_is_left(model_folder, monkeypatch, working, fault, note):
    class BrokenGpu:
        num_active_batches = calls = 0

        def generate_batch(self, *_, **__):
            self.calls += 1
            if self.calls > working:
                raise RuntimeError(fault)

    real, module = ctranslate2.Generator, Module(AREA)
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(
        ctranslate2, "Generator", lambda p, on, **_: BrokenGpu() if on == "cuda" else real(p, on)
    )
    fallen_back = engine.Engine(model_folder, "auto")
    assert "area" in describe(module, module.functions[0], fallen_back)[0].text
    assert (fallen_back.device, note in fallen_back.device_note) == ("cpu", True)
    with pytest.raises(DefscribeError, match="the GPU cannot be used"):
        describe(module, module.functions[0], engine.Engine(model_folder, "cuda"))
