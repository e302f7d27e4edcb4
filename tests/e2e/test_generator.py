"""Training, export and evaluation of generators, on tiny models; and the shipped ones at work."""

import gzip
import json
import os
import random
import socket
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers

from checkpoints import tiny_checkpoint
from defscribe.docstrings.outline import Entry, Part
from defscribe.docstrings.plain import plain_sentence
from defscribe.errors import DefscribeError
from defscribe.features.docstring.fill import describe
from defscribe.models.decoding import Request
from defscribe.models.install import registry
from defscribe.models.install.setup import install
from defscribe.models.prompts.context import DocstringContext, Neighbour
from defscribe.models.prompts.docstring import slots_request
from defscribe.models.prompts.wordings import Cue
from defscribe.models.runtime.batching import batches
from defscribe.models.runtime.engine import Engine
from defscribe.models.tokenizer import ChatTokenizer
from model_export.corpus.build import build_corpus
from model_export.evaluation.evaluate import evaluate
from model_export.generator import checkpoints, train
from model_export.generator.code_modes import DIRECTIONS
from model_export.generator.detailed import digest_of
from model_export.generator.example import Example, Row
from model_export.generator.examples import MAKERS, Examples
from model_export.generator.export import export_generator
from model_export.generator.losses import batch_loss, predictions
from model_export.generator.spans import MASKS, masked, prepare, pretrain_spans
from model_export.generator.stages import Stage
from model_export.training import loop
from model_export.training.recipe import Recipe
from support import defscribe, last_function, write_files

ONLY_SLOTS = [f"{mode}=0" for mode in MAKERS if mode != "alone"]
ODD_CODE = "def é(x):\r\n\tif x:  \n\t\treturn {'😀': x} \\\n\n"


@pytest.fixture(scope="module")
def tokenizer(model_folder):
    return ChatTokenizer(model_folder)


def test_every_direction_of_translation_is_a_mode():
    assert len({*DIRECTIONS}) == 12
    assert (("signature", "body"), ("docstring",)) in DIRECTIONS


@pytest.mark.parametrize(
    "mode", [mode for mode in MAKERS if mode not in ("module", "body", "update")]
)
def test_each_mode_gives_examples_in_the_servers_form(corpus, tokenizer, mode):
    for example in islice(Examples(corpus, "train", tokenizer).stream(0, Stage({mode: 1})), 2):
        assert example.prompt[0] == "<|im_start|>"
        assert len({len(row.cue) for row in example.rows}) == 1
        assert all(len(row.target) > 1 for row in example.rows)


def test_masked_spans_are_short_and_restore_the_text():
    tokens = [f"t{number}" for number in range(300)]
    example = masked(tokens, random.Random(0))
    spans = {}
    for token in example.rows[0][1][:-1]:
        if token in MASKS:
            span = spans[token] = []
        else:
            span.append(token)
    assert set(map(len, spans.values())) == {1, 2, 3}
    assert [each for token in example.prompt[1:] for each in spans.get(token, [token])] == tokens


def test_packed_rows_are_seen_as_the_server_sees_them(tmp_path, tokenizer, model_folder):
    model = tiny_checkpoint(tmp_path, "llama", model_folder)
    first, second = (tokenizer.terse("slots", code) for code in ("def f(): pass", "x"))
    rows = [Row(["a"], [*"bcd"]), Row(["e"], [*"fg"], weight=0.5)]
    apart = [Example(first, rows[:1]), Example(first, rows[1:]), Example(second, rows[:1])]
    alone = [batch_loss(model, tokenizer, [each]).item() for each in apart]
    packed = batch_loss(model, tokenizer, [Example(first, rows), apart[2]]).item()
    assert packed == pytest.approx(np.average(alone, weights=[3, 1, 3]), abs=1e-4)


def test_detailed_sentences_find_their_function_and_an_update_shows_its_summary(
    tmp_path, tokenizer
):
    code = "def half(n):\n    return n / 2"
    told = '\n    """Halve it.\n\n    :param n: The number n to halve.\n    """\n'
    write_files(tmp_path, {"own/m.py": code.replace("\n", told)})
    build_corpus([tmp_path / "own"], tmp_path / "corpus", 10)
    line = {"name": "half", "digest": digest_of(code), "sentences": {"n": "The dividend"}}
    (tmp_path / "s.gz").write_bytes(gzip.compress(json.dumps(line).encode()))
    examples = Examples(tmp_path / "corpus", "train", tokenizer, tmp_path / "s.gz")

    def text(mode):
        example = next(examples.stream(0, Stage({mode: 1})))
        [row] = example.rows
        return tokenizer.join(tokenizer.ids(example.prompt + row.cue + row.target))

    assert text("detailed").startswith(f"slots\n{code}\n")
    assert text("detailed").endswith("\n+:param n: The dividend")
    assert text("update").startswith(f"slots\n# half: Halve it\n{code}\n")


def test_an_adapter_trains_goes_on_and_is_exported(corpus, tmp_path, model_folder, monkeypatch):
    tiny_checkpoint(base := tmp_path / "base", "llama", model_folder)
    for module in ("checkpoints", "train", "export"):
        monkeypatch.setattr(f"model_export.generator.{module}.checkpoint_folder", lambda _: base)
    first, second = tmp_path / "first", tmp_path / "second"
    train.train_generator(
        corpus, first, Recipe(2, 1, 1e-2), "a/b", mix=[*ONLY_SLOTS, "header=99"], int8=True
    )
    train.train_generator(corpus, second, Recipe(2, 1, 1e-2, seed=1), str(first), mix=ONLY_SLOTS)
    stages = json.loads((second / "training.json").read_text())
    assert [stage["seed"] for stage in stages] == [0, 1]
    assert (second / "loss.png").read_bytes().startswith(b"\x89PNG")

    for quantization in ("int8_float16", "float16"):
        export_generator(str(second), tmp_path / quantization, quantization)
        assert Engine(tmp_path / quantization, "cpu").tokenizer.is_tuned
    with pytest.raises(DefscribeError, match="not empty"):
        export_generator(str(second), first, "int8")


def test_a_t5_is_pretrained_tuned_exported_and_served(corpus, tmp_path, model_folder):
    torch.manual_seed(0)
    sizes = {"d_model": 32, "d_ff": 64, "d_kv": 8, "num_layers": 1, "num_heads": 4}
    config = transformers.T5Config(vocab_size=49152, decoder_start_token_id=0, **sizes)
    transformers.T5ForConditionalGeneration(config).save_pretrained(tmp_path / "raw")
    (tmp_path / "raw/tokenizer.json").write_bytes((model_folder / "tokenizer.json").read_bytes())
    prepare(corpus, tmp_path / "new", str(tmp_path / "raw"))
    tokenizer = ChatTokenizer(tmp_path / "new")
    assert (
        tokenizer.join(tokenizer.ids(tokenizer.split(ODD_CODE + MASKS[0]))) == ODD_CODE + MASKS[0]
    )

    recipe, tuned = Recipe(2, 2, 1e-3), tmp_path / "tuned"
    pretrain_spans(corpus, tmp_path / "spans", recipe, tmp_path / "new")
    train.train_generator(corpus, tuned, recipe, str(tmp_path / "spans"), True, ONLY_SLOTS)
    export_generator(str(tuned), tmp_path / "served", "float16")
    prompt, rows = tokenizer.terse("slots", "def f(): pass"), [["a", "b"], ["c", "d"]]
    written = Engine(tmp_path / "served", "cpu").decode(Request(prompt, rows, lambda *_: True, 4))
    network = checkpoints.load_merged(registry.find_model(str(tuned))).eval()
    best = predictions(
        network, tokenizer, [Example(prompt, [Row(row, ["a"]) for row in rows])]
    ).logits
    assert [each.text for each in written] == [tokenizer.join([n]) for n in best.argmax(1).tolist()]


def fit(output, recipe, on_checkpoint=lambda run: None):
    torch.manual_seed(0)
    model, ones = torch.nn.Linear(2, 1), torch.ones(2)
    run = loop.train(
        model,
        lambda seed: iter(lambda: ones, None),
        lambda batch: model(batch).square().sum(),
        recipe,
        output,
        half_precision=False,
        on_checkpoint=on_checkpoint,
    )
    return run.steps, model.weight.tolist()


def test_an_interrupted_run_goes_on_to_the_same_result(tmp_path, monkeypatch, capsys):
    def interrupt(run):
        if run.steps == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", -1)
    monkeypatch.setattr(loop.Run, "plot", lambda *_: None)
    recipe = Recipe(8, 1, 0.1)
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path, recipe, interrupt)
    with pytest.raises(DefscribeError, match="other settings"):
        fit(tmp_path, replace(recipe, seed=1))
    assert fit(tmp_path, recipe) == fit(tmp_path / "whole", recipe)
    assert "going on from step 4" in capsys.readouterr().out


def test_two_processes_train_one_model(corpus, tmp_path, model_folder):
    tiny_checkpoint(tmp_path / "base", "llama", model_folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = f"launch --multi_gpu --num_processes 2 --main_process_port {port} -m model_export.main"
    job = ["generator", corpus, tmp_path / "out", "--model", tmp_path / "base", "--full"]
    job += ["--steps", "3", "--batch-size", "1", "--mix", *ONLY_SLOTS]
    done = subprocess.run(
        [Path(sys.executable).with_name("accelerate"), *launch.split(), *job],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    [stage] = json.loads((tmp_path / "out/training.json").read_text())
    assert (stage["steps"], stage["processes"], done.stdout.count("100%  step 3")) == (3, 2, 1)


def test_a_request_gets_the_same_text_alone_and_in_company(model_folder):
    engine = Engine(model_folder, "cpu")
    codes = ["def add(a, b):\n    return a + b", "def is_even(number):\n    return number % 2 == 0"]
    requests = [
        slots_request(last_function(code)[1], [Cue(Entry(Part.SUMMARY))], engine.tokenizer)
        for code in codes
    ]
    requests = [replace(each, max_tokens=2, scored=False) for each in requests]
    assert len(list(batches(requests, 750))) == 1
    assert engine.decode_all(requests) == [engine.decode(each) for each in requests]


@pytest.mark.parametrize(
    ("code", "neighbour", "own", "theirs"),
    [
        ("def last_line(text):\n    return text.splitlines()[-1]", "first_line", "last", "first"),
        ("def close_port(port):\n    port.socket.close()", "open_port", "close", "open"),
        ("def max_age(people):\n    return max(p.age for p in people)", "min_age", "max", "min"),
    ],
)
def test_the_meaning_of_an_opposite_neighbour_is_not_inherited(
    model_folder, code, neighbour, own, theirs
):
    told = {
        "first": "Return the first line of a text.",
        "open": "Open the port for traffic.",
        "min": "Return the minimum age of some people.",
    }
    engine, shown = (
        Engine(model_folder, "cpu"),
        DocstringContext(neighbour=Neighbour(neighbour, told[theirs])),
    )
    summary = describe(*last_function(code), engine, shown)[0].text.lower()
    assert (own in summary, theirs in summary) == (True, False)


def test_the_fast_model_is_evaluated_on_each_kind_of_data(tmp_path, capsys):
    told = '"""Return the sum of two numbers."""'
    files = {
        "package/m.py": f"def add(a, b):\n    {told}\n    return a + b\n",
        "data_ps.declarations.valid": "def add(a, b):\n",
        "data_ps.descriptions.valid": "'Return the sum of two numbers.'\n",
        "data_ps.bodies.valid": " DCSP return (a + b)\n",
    }
    write_files(tmp_path, files)
    evaluate("fast", [tmp_path / "package"], 1, tmp_path, 1, None, False, 0, tmp_path / "log")
    printed = capsys.readouterr().out
    assert "summary, alone" in printed
    assert "Barone bodies: 100.0% valid" in printed
    assert "a + b" in json.loads((tmp_path / "log").read_text().splitlines()[-1])["body"]


def test_a_model_that_was_tuned_on_the_first_prompts_still_writes(tmp_path):
    """The folder was written by `defscribe-train` of the first release."""
    folder = Path(__file__).parent.parent / "data/prompts-1"
    engine = Engine(install(registry.find_model(str(folder)), lambda stage, share: None), "cpu")
    assert engine.tokenizer.prompts == 1
    code = "def add(a, b):\n    return a + b"
    module, function = last_function(code)
    [summary, *_] = describe(module, function, engine)
    assert summary.text != plain_sentence(function, summary)
    write_files(tmp_path, {"m.py": code})
    done = defscribe("doc", "m.py", "--model", folder, cwd=tmp_path)
    assert (done.returncode, "+    Args:" in done.stdout) == (0, True)
