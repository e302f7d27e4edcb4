import asyncio
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from checkpoints import serving, tiny_checkpoint
from support import COMMAND, defscribe, messages

MODEL = "qwen2.5-coder-0.5b"
TEXT = "def one(): return 1\n"


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory, model_folder):
    tiny_checkpoint(folder := tmp_path_factory.mktemp("qwen"), "qwen2", model_folder)
    return folder


@pytest.fixture
def hub(checkpoint):
    with serving(checkpoint) as hub:
        yield hub


@pytest.fixture
def fresh(hub, tmp_path):
    return hub.environment(tmp_path) | {"DEFSCRIBE_MODEL": MODEL}


def weights(tmp_path):
    [path] = tmp_path.glob("cache/models/*/model.bin")
    return path


def test_two_at_once_download_and_build_once(hub, fresh):
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: defscribe("setup", **fresh), range(2)))
    assert [run.returncode for run in runs] == [0, 0]
    assert len(hub.downloads("model.safetensors")) == 1
    assert sum("Building the int8 model: 100%" in run.stderr for run in runs) == 1
    assert all("/resolve/" in path for _, path in hub.requests)


def test_a_killed_set_up_is_finished_by_the_next(hub, fresh, tmp_path):
    hub.go_on.clear()
    command = [COMMAND, "setup"]
    with subprocess.Popen(command, env=os.environ | fresh) as process:
        assert hub.halfway.wait(60)
        process.kill()
    hub.go_on.set()
    [lock] = tmp_path.glob("cache/models/*.revision")
    (lock.with_suffix(".partial") / "half").mkdir(parents=True)
    assert defscribe("setup", **fresh).returncode == 0
    assert not list(tmp_path.glob("cache/models/*.partial"))


def test_a_killed_build_is_made_again(fresh, tmp_path):
    with subprocess.Popen(
        [COMMAND, "setup"], env=os.environ | fresh, stderr=subprocess.PIPE
    ) as run:
        assert any(b"Building" in line for line in run.stderr)
        run.kill()
    assert defscribe("setup", **fresh).returncode == 0
    assert defscribe("doctor", **fresh).stdout.count("ok       model") == 1
    assert not list(tmp_path.glob("cache/models/*.partial"))


def test_a_build_that_was_overwritten_is_never_run(fresh, tmp_path):
    defscribe("setup", **fresh)
    good = weights(tmp_path).read_bytes()
    weights(tmp_path).write_bytes(good[:-9000] + bytes(8000) + good[-1000:])
    (tmp_path / "m.py").write_text(TEXT)
    assert "Building" in defscribe("doc", "m.py::one", cwd=tmp_path, **fresh).stderr
    assert weights(tmp_path).read_bytes() == good


@pytest.mark.parametrize("damage", [lambda data: data[:99], lambda data: data[:-9] + b"123456789"])
def test_a_damaged_build_is_made_again_offline_from_the_first_revision(
    hub, fresh, tmp_path, damage
):
    defscribe("setup", **fresh)
    good = weights(tmp_path).read_bytes()
    weights(tmp_path).write_bytes(damage(good))
    hub.commit, hub.requests = "b" * 40, []
    assert defscribe("setup", **fresh).returncode == 0
    assert (weights(tmp_path).read_bytes() == good, hub.requests) == (True, [])


def test_a_hub_name_in_shards_and_both_kinds_of_folder(hub, fresh, tmp_path, model_folder):
    hub.folder = tmp_path / "sharded"
    tiny_checkpoint(hub.folder, "llama", model_folder, shard_size="2MB")
    by_name = defscribe("setup", "--model", "someone/tiny", **fresh)
    assert (by_name.returncode, "huggingface.co: 13 MB" in by_name.stderr) == (0, True)
    for folder in (weights(tmp_path).parent, "sharded"):
        assert defscribe("setup", "--model", folder, cwd=tmp_path, **fresh).returncode == 0
    assert len(list(tmp_path.glob("cache/models/*/model.bin"))) == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"HF_HUB_OFFLINE": "1"}, "cannot be reached"),
        ({"DEFSCRIBE_MODEL": "nobody/nothing"}, "refused nobody/nothing (HTTP 404)"),
        ({"DEFSCRIBE_CACHE": __file__}, "could not be built"),
    ],
)
def test_failures_name_their_cause(fresh, change, message):
    done = defscribe("setup", **fresh | change)
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_a_socks_proxy_that_does_not_answer_is_named(fresh):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        proxy = f"socks5://127.0.0.1:{unanswered.getsockname()[1]}"
        through = dict.fromkeys(["http_proxy", "https_proxy", "all_proxy"], proxy)
        done = defscribe("setup", **fresh | through | {"no_proxy": "", "NO_PROXY": ""})
    assert (done.returncode, "any proxy" in done.stderr) == (2, True)


async def test_the_server_asks_once_and_takes_no_for_an_answer(start, hub, fresh, uri):
    editor = await start(environment=fresh)
    editor.open(uri, TEXT)
    for _ in range(2):
        assert await editor.request("textDocument/hover", editor.at(uri, 5)) is None
    [question] = editor.sent("window/showMessageRequest")
    assert "Qwen2.5-Coder-0.5B-Instruct (1,000 MB)" in question["message"]
    assert hub.requests == []

    editor.answer = "Download"
    is_applied = await editor.act(uri, editor.position(uri, 0), "refactor.rewrite.docstring")
    stages = {each["value"].get("message", "").split(" ")[0] for each in editor.sent("$/progress")}
    assert {"Downloading", "Building"} <= stages
    # Whether random weights chance on a sentence depends on the processor.
    assert is_applied or ("nothing usable" in messages(editor) and editor.texts[uri] == TEXT)


async def test_cancelling_the_download_leaves_no_process(start, hub, fresh):
    hub.go_on.clear()
    editor = await start(environment=fresh)
    _, result = editor.send("workspace/executeCommand", {"command": "defscribe.setup"})
    assert await asyncio.to_thread(hub.halfway.wait, 60)
    editor.notify(
        "window/workDoneProgress/cancel", {"token": editor.progress("Setting up")[0]["token"]}
    )
    assert "not set up" in (await result)["error"]
    assert not [
        c for c in psutil.Process(editor.process.pid).children() if "install" in c.cmdline()
    ]
    hub.go_on.set()
    assert await editor.request("workspace/executeCommand", {"command": "defscribe.setup"}) == {}
