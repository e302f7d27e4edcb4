import json

import ctranslate2
import numpy as np
import peft
import pytest
import torch
import transformers
from ctranslate2.converters import TransformersConverter

from checkpoints import plant_outliers, tiny_checkpoint
from defscribe.errors import DefscribeError
from defscribe.features.docstring.fill import describe
from defscribe.models.decoding import BATCH_TOKENS, Request
from defscribe.models.install.adapter import read_adapter, write_adapter
from defscribe.models.install.build import convert
from defscribe.models.install.checkpoint import rotary_base
from defscribe.models.install.registry import find_model
from defscribe.models.install.setup import checkpoint_folder
from defscribe.models.runtime import engine
from defscribe.models.tokenizer import ChatTokenizer
from defscribe.syntax.module import Module
from support import AREA

IDS = [list(range(1000, 1900, 15))]

# Code that the smoothing does not calibrate on.
UNSEEN_CODE = '''\
def merge_spans(spans, gap=0):
    """Join the spans that overlap, or that lie at most `gap` apart."""
    merged = []
    for start, end in sorted(spans):
        if merged and start - merged[-1][1] <= gap:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


class Bucket:
    """A rate limit that refills at a steady pace."""

    def __init__(self, size, per_second, clock=time.monotonic):
        self.size, self.per_second, self.clock = size, per_second, clock
        self.level, self.checked = size, clock()

    def take(self, amount=1):
        now = self.clock()
        self.level = min(self.size, self.level + (now - self.checked) * self.per_second)
        self.checked = now
        if amount > self.level:
            return False
        self.level -= amount
        return True


def parse_duration(text):
    match = re.fullmatch(r"(?:(\\d+)h)?(?:(\\d+)m)?(?:(\\d+)s)?", text.strip().lower())
    if not match or not any(match.groups()):
        raise ValueError(f"not a duration: {text!r}")
    hours, minutes, seconds = (int(part or 0) for part in match.groups())
    return timedelta(hours=hours, minutes=minutes, seconds=seconds)
'''


def logits(folder, ids=IDS, compute_type="float32"):
    # On a CPU without VNNI, int8 products of random weights saturate; a real model's seldom do.
    # That is why a build is mostly checked in float32, and why int8's bounds are wide.
    model = ctranslate2.Generator(str(folder), compute_type=compute_type)
    return np.array(model.forward_batch(ids))[0]


def exact_logits(model, ids=IDS):
    with torch.no_grad():
        return model(torch.tensor(ids)).logits[0].numpy()


def correlation(first, second):
    """Compare two sets of logits. Smoothing shifts each position's by a constant."""
    centred = [each - each.mean(axis=-1, keepdims=True) for each in (first, second)]
    return np.corrcoef(centred[0].ravel(), centred[1].ravel())[0, 1]


def built(source, target, **options):
    target.mkdir()
    convert(source, target, lambda share: None, **options)
    return target


@pytest.mark.parametrize(
    ("layout", "options"),
    [
        ("llama", {"tie_word_embeddings": True}),
        ("llama", {"num_key_value_heads": 4, "shard_size": "2MB"}),
        ("llama", {"attention_bias": True, "mlp_bias": True}),
        ("qwen2", {"tie_word_embeddings": True}),
    ],
)
def test_our_build_has_the_logits_of_the_librarys_and_of_torch(
    tmp_path, model_folder, layout, options
):
    source, theirs = tmp_path / "source", tmp_path / "theirs"
    model = tiny_checkpoint(source, layout, model_folder, **options)
    plain, smoothed = built(source, tmp_path / "plain", smooth=False), built(source, tmp_path / "s")

    class Converter(TransformersConverter):
        def load_model(self, *_, **__):
            return transformers.AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)

        def load_tokenizer(self, *_, **__):
            ends = dict.fromkeys(["bos_token", "eos_token", "unk_token"], "<|im_end|>")
            return transformers.PreTrainedTokenizerFast(
                tokenizer_file=str(source / "tokenizer.json"), **ends
            )

    Converter(str(source)).convert(str(theirs), quantization="int8")
    assert np.abs(logits(plain) - logits(theirs)).max() < 1e-3
    assert correlation(logits(plain), exact_logits(model)) > 0.995
    assert correlation(logits(smoothed), exact_logits(model)) > 0.995


def test_rows_stop_apart_and_the_first_gives_way_in_a_crowded_batch(tmp_path, model_folder):
    tiny_checkpoint(tmp_path / "source", "llama", model_folder)
    runs = engine.Engine(built(tmp_path / "source", tmp_path / "built"), "cpu")
    request = Request(runs.tokenizer.chat("Hi", ""), [["a"], ["b"]], lambda row, text: row == 0, 5)
    assert [each.finished for each in runs.decode(request)] == [True, False]

    prompt = ["a"] * (BATCH_TOKENS // 2 - 20)
    crowded = Request(prompt, [["a"], ["b"]], lambda row, text: False, 200, usual_tokens=10)
    first, second = (len(each.text) for each in runs.decode(crowded))
    assert 0 < 2 * first < second


@pytest.mark.parametrize("place", ["attention", "values", "mlp", "product", "output"])
def test_outlier_channels_ruin_int8_unless_it_is_smoothed(tmp_path, model_folder, place):
    source = tmp_path / "source"
    model = tiny_checkpoint(source, "qwen2", model_folder)
    plant_outliers(model, place)
    model.save_pretrained(source)
    plain, smoothed = built(source, tmp_path / "plain", smooth=False), built(source, tmp_path / "s")
    exact = exact_logits(model)
    assert correlation(logits(plain, compute_type="int8"), exact) < 0.85
    assert correlation(logits(smoothed, compute_type="int8"), exact) > 0.93


def test_a_real_model_in_int8_has_the_loss_of_float32(tmp_path):
    source = checkpoint_folder(find_model("smollm2-135m"))
    tokenizer = ChatTokenizer(source)
    prompt, code = tokenizer.chat("Finish the code.", ""), tokenizer.split(UNSEEN_CODE)
    ids = [tokenizer.ids(prompt + code)]

    def loss(all_logits):
        predictions = torch.tensor(all_logits[len(prompt) - 1 : -1])
        return torch.nn.functional.cross_entropy(predictions, torch.tensor(tokenizer.ids(code)))

    model = transformers.AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)
    exact = loss(exact_logits(model, ids))
    ours = loss(logits(built(source, tmp_path / "built"), ids, "int8"))
    # Without smoothing, the loss is about 0.25 nats a token higher than float32's.
    assert ours < exact + 0.12


def test_a_merged_adapter_has_the_logits_that_peft_gives(tmp_path, model_folder):
    source, adapter = tmp_path / "source", tmp_path / "adapter"
    model = tiny_checkpoint(source, "llama", model_folder)
    untuned = exact_logits(model)
    config = peft.LoraConfig(
        r=4, lora_alpha=8, target_modules="all-linear", init_lora_weights=False
    )
    tuned = peft.get_peft_model(model, config)
    tuned.save_pretrained(adapter)
    exact = exact_logits(tuned)
    assert correlation(untuned, exact) < 0.95
    assert correlation(logits(built(source, tmp_path / "peft", adapter=adapter)), exact) > 0.995

    write_adapter(read_adapter(adapter), adapter, int8=True)
    assert correlation(logits(built(source, tmp_path / "int8", adapter=adapter)), exact) > 0.995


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
    on_cpu = describe(module, module.functions[0], engine.Engine(model_folder, "cpu"))
    assert "rectangle" in on_cpu[0].text
    assert describe(module, module.functions[0], fallen_back) == on_cpu
    assert (fallen_back.device, note in fallen_back.device_note) == ("cpu", True)
    with pytest.raises(DefscribeError, match="the GPU cannot be used"):
        describe(module, module.functions[0], engine.Engine(model_folder, "cuda"))
