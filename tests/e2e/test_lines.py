"""Line completion through the server and the command line, and the training of its model."""

import asyncio
import json

import numpy as np
import pytest
import torch

from defscribe.cache import WEIGHTS
from defscribe.lines.completer import LineCompleter
from defscribe.lines.lstm import Lstm, read_weights
from defscribe.lines.model import LineModel
from model_export.lines.evaluate import print_sample
from model_export.lines.mixer import train_mixer
from model_export.lines.network import Network
from model_export.lines.train import train_lstm
from model_export.training.recipe import Recipe
from support import defscribe, write_files

USES = "def load(depot):\n" + "    total = zq_count(depot, strict=True)\n    print(total)\n" * 3
TYPED = f"{USES}    total = z"
REST = "q_count(depot, strict=True)"
LINE = "refactor.rewrite.line"


async def ghost(editor, uri, **context):
    params = editor.at(uri, len(editor.texts[uri])) | {"context": {"triggerKind": 2} | context}
    return (await editor.request("textDocument/inlineCompletion", params))["items"]


async def test_ghost_text_needs_no_large_model_and_has_its_own_switch(start, uri):
    editor = await start(capabilities={"workspace": {"configuration": True}})
    editor.settings = {"model": "/no/such/model", "completion": False}
    editor.open(uri, TYPED)
    [item] = await ghost(editor, uri)
    end = editor.position(uri, len(TYPED))
    assert (item["insertText"], item["range"]) == (REST, {"start": end, "end": end})
    editor.settings = {"lines": False}
    assert await ghost(editor, uri) == []
    assert await editor.actions(uri, end, [LINE]) == []


async def test_ghost_text_goes_on_from_the_item_chosen_in_the_completion_list(editor, uri):
    editor.open(uri, TYPED)
    span = {"start": editor.position(uri, len(TYPED) - 1), "end": editor.position(uri, len(TYPED))}
    [item] = await ghost(editor, uri, selectedCompletionInfo={"range": span, "text": "zq_count"})
    assert (item["insertText"], item["range"]) == (f"z{REST}", span)


async def test_the_workspaces_names_are_known(start, tmp_path, uri):
    write_files(tmp_path, {"uses.py": USES})
    editor = await start()
    editor.open(uri, "def other(depot):\n    total = zq")
    async with asyncio.timeout(60):
        while not (items := await ghost(editor, uri)):
            await asyncio.sleep(0.05)
    assert items[0]["insertText"].startswith("_count")


async def test_lines_are_answered_while_the_large_model_works(editor, uri):
    editor.open("untitled:stub", 'def report(rows):\n    """Print a long table, with totals."""\n')
    editor.open(uri, TYPED)
    await ghost(editor, uri)
    place = {"uri": "untitled:stub", "position": {"line": 0, "character": 0}}
    _, body = editor.send(
        "workspace/executeCommand", {"command": "defscribe.writeBody", "arguments": [place]}
    )
    while not editor.progress("Write"):
        await asyncio.sleep(0.005)
    assert (await ghost(editor, uri))[0]["insertText"] == REST
    assert not body.done()
    body.cancel()


async def test_an_action_finishes_the_line_unless_that_has_changed(editor, uri):
    editor.open(uri, TYPED)
    [action, *_] = await editor.actions(uri, editor.position(uri, len(TYPED)), [LINE])
    assert action["title"] == f"Finish line: z{REST}"
    answers = [await editor.request("workspace/executeCommand", action["command"]) for _ in "12"]
    assert (answers, editor.texts[uri]) == ([True, False], TYPED + REST)


def test_on_the_command_line(tmp_path):
    write_files(tmp_path, {"uses.py": USES, "a b.py": "def other(depot):\n    total = zq\n"})
    assert defscribe("complete", "a b.py:2:15", cwd=tmp_path).stdout.startswith("_count")
    ways = defscribe("complete", "a b.py:2:15", "--top", 2, cwd=tmp_path).stdout.splitlines()
    assert ways[0] == REST[1:]
    assert defscribe("complete", "a b.py:2:15", "--no-index", cwd=tmp_path).stdout == ""


@pytest.mark.parametrize(
    ("place", "cause"), [("a.py", "FILE:LINE"), ("a.py:9:1", "no line 9"), ("b.py:1:1", "b.py")]
)
def test_a_bad_place_is_explained(tmp_path, place, cause):
    done = defscribe("complete", place, cwd=write_files(tmp_path, {"a.py": "x = 1\n"}))
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_numpy_gives_torchs_logits():
    network, lstm, text = Network(512, 2), Lstm(WEIGHTS / "lines"), "def größe(self):".encode()
    weights = read_weights(WEIGHTS / "lines")
    network.load_state_dict({name: torch.from_numpy(each) for name, each in weights.items()})
    expected = network(torch.tensor([*b"\n", *text])[:, None])[0][1:, 0].detach().numpy()
    states = lstm.read(lstm.start, text[:5])
    states += lstm.read(states[-1], text[5:])
    assert np.abs([lstm.logits(each) for each in states] - expected).max() < 1e-3


def test_no_first_character_throws_the_lstm_off():
    lstm = Lstm(WEIGHTS / "lines")
    for first in range(32, 127):
        state = lstm.read(lstm.start, bytes([first]) + b"_LIMIT)\n\treturn limiter\nimpor")[-1]
        assert lstm.logits(state).argmax() == ord("t"), chr(first)


def test_a_model_trains_on_any_folder_and_is_served(corpus, tmp_path, capsys):
    train_lstm(corpus, tmp_path, Recipe(60, 8, 2e-2), width=32, length=30, dropout=0.1)
    train_mixer(corpus, tmp_path, Recipe(150, 32, 3e-3), examples=1000)
    stages = json.loads((tmp_path / "training.json").read_text())
    assert [stage["loss"][-1][1] < 0.8 * stage["loss"][0][1] for stage in stages] == [True, True]
    assert LineCompleter(LineModel(tmp_path)).alternatives(TYPED, len(TYPED), "", None)[0] == REST
    capsys.readouterr()
    print_sample(tmp_path, "class é", 40, 0.7, 0)
    assert capsys.readouterr().out.startswith("class é")
