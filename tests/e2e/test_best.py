"""The name `best`, against a local Hub. The real Qwen is never fetched."""

import json
import os
from pathlib import Path

import pytest

from checkpoints import QWEN_CONTROLS, byte_tokenizer, serving, tiny_checkpoint
from defscribe.models.install import choice
from defscribe.models.install.adapter import read_adapter
from defscribe.models.install.best_record import BestRecord, read_record, record_path, write_record
from defscribe.models.install.registry import BEST_FALLBACK, BEST_PREFERRED, SHORT_NAMES, find_model
from defscribe.models.install.setup import checkpoint_folder
from defscribe.models.tokenizer import prompts_version
from defscribe.settings import DEFAULT_MODEL
from support import defscribe, messages, until, write_files

QWEN, FALLBACK = find_model(BEST_PREFERRED), find_model("smollm2-1.7b")
# Our adapter does not fit the small checkpoint that stands in for the fallback's base model.
WITHOUT_ADAPTER = f"""\
from defscribe.models.install.registry import SHORT_NAMES
SHORT_NAMES["{BEST_FALLBACK}"] = SHORT_NAMES["smollm2-1.7b"]
"""
WORST_CASE = f"at most {QWEN.megabytes + FALLBACK.megabytes:,} MB"


@pytest.fixture(scope="module")
def random_qwen(tmp_path_factory, model_folder):
    folder = tmp_path_factory.mktemp("qwen")
    tiny_checkpoint(folder, "qwen2", model_folder, tie_word_embeddings=True)
    byte_tokenizer(folder, QWEN_CONTROLS)
    return folder


@pytest.fixture
def hub(random_qwen):
    with serving(random_qwen) as hub:
        yield hub


@pytest.fixture
def fresh(hub, tmp_path, model_folder, monkeypatch):
    """A machine that has the standard model alone. This process shares its cache."""
    (tmp_path / "cache/models").mkdir(parents=True)
    (tmp_path / "cache/models" / model_folder.name).symlink_to(model_folder)
    monkeypatch.setenv("DEFSCRIBE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setitem(SHORT_NAMES, BEST_FALLBACK, FALLBACK)
    write_files(tmp_path, {"site/sitecustomize.py": WITHOUT_ADAPTER})
    return hub.environment(tmp_path) | {"PYTHONPATH": str(tmp_path / "site")}


def test_the_fallbacks_adapter_has_the_shape_of_its_base_model():
    model = find_model(BEST_FALLBACK)
    assert (model.repository, prompts_version(model.adapter)) == (FALLBACK.repository, 2)
    widths = {size for factor in read_adapter(model.adapter).values() for size in factor.shape}
    assert widths == {8, 2048, 8192}


def fetched(hub):
    return [path.split("/")[1] for path in hub.downloads("model.safetensors")]


def test_a_qwen_that_passes_the_self_test_is_kept(hub, fresh, tmp_path):
    # Random weights cannot pass, so SmolLM2's smallest stands in, in Qwen2's layout.
    source, hub.folder = checkpoint_folder(find_model("smollm2-135m")), tmp_path / "able"
    hub.folder.mkdir()
    for name in ("model.safetensors", "tokenizer.json"):
        (hub.folder / name).symlink_to(source / name)
    config = json.loads((source / "config.json").read_bytes()) | {"model_type": "qwen2"}
    (hub.folder / "config.json").write_text(json.dumps(config))

    done = defscribe("setup", "--model", "best", **fresh)
    assert (done.returncode, f"`best` is {QWEN} (" in done.stdout) == (0, True), done.stderr
    assert (fetched(hub), find_model("best"), choice.is_ready("best")) == (["Qwen"], QWEN, True)


@pytest.mark.parametrize(
    ("forbidden", "downloads", "reason"),
    [
        ({"Qwen"}, ["HuggingFaceTB"], "HTTP 403"),
        (set(), ["Qwen", "HuggingFaceTB"], "failed its self-test"),
    ],
)
def test_it_falls_back_and_remembers(hub, fresh, forbidden, downloads, reason):
    hub.forbidden = forbidden
    done = defscribe("setup", "--model", "best", **fresh)
    assert (done.returncode, WORST_CASE in done.stderr) == (0, True), done.stderr
    assert f"`best` is {FALLBACK} (" in done.stdout
    assert reason in done.stdout
    assert (fetched(hub), find_model("best")) == (downloads, FALLBACK)
    assert not choice.is_ready(BEST_PREFERRED)

    hub.requests.clear()
    choice.find_build("best").discard()
    assert defscribe("setup", "--model", "best", **fresh).returncode == 0
    assert (hub.requests, choice.is_ready("best")) == ([], True)


def test_nothing_is_remembered_when_neither_can_be_fetched(hub, fresh):
    hub.forbidden = {"Qwen", "HuggingFaceTB"}
    done = defscribe("setup", "--model", "best", **fresh)
    assert (done.returncode, f"refused {FALLBACK}" in done.stderr) == (2, True)
    assert read_record() is None


def test_best_writes_docstrings_only_if_installed_quick_and_no_model_is_set(hub, fresh):
    hint = defscribe("setup", **fresh).stdout
    assert "`defscribe setup --model best`" in hint
    assert (WORST_CASE in hint, hub.requests, choice.resolve("auto")) == (True, [], DEFAULT_MODEL)

    hub.forbidden = {"Qwen"}
    defscribe("setup", "--model", "best", **fresh)
    assert choice.find_build("auto").model == FALLBACK
    assert choice.find_build(DEFAULT_MODEL).model == find_model(DEFAULT_MODEL)

    write_record(BestRecord(read_record().fallback_reason, seconds=9))
    report = defscribe("doctor", **fresh).stdout
    assert f"`{DEFAULT_MODEL}` writes the docstrings, as `best` takes 3 s or more" in report
    assert "(9.0 s for a docstring here), because huggingface.co refused" in report

    assert "`best` writes the docstrings" in defscribe("setup", **fresh).stdout
    assert choice.resolve("auto") == "best"
    choice.find_build("best").remove()
    assert choice.resolve("auto") == DEFAULT_MODEL


@pytest.mark.parametrize("damage", ["", "[]", '{"fallback_reason": "", "seconds": "soon"}'])
def test_a_damaged_record_counts_as_none(fresh, damage):
    record_path().write_text(damage)
    assert (choice.resolve("auto"), choice.is_ready("best")) == (DEFAULT_MODEL, False)


def test_the_users_record_is_not_among_what_the_tests_share():
    own_cache = Path(os.environ["DEFSCRIBE_CACHE"]).resolve()
    assert record_path().resolve().parent == own_cache
    assert (read_record(), choice.resolve("auto")) == (None, DEFAULT_MODEL)


async def test_the_editor_offers_best_and_fetches_it_only_after_a_yes(start, hub, fresh):
    hub.forbidden = {"Qwen"}
    editor = await start(environment=fresh)
    set_up = {"command": "defscribe.setup"}
    assert await editor.request("workspace/executeCommand", set_up) == {}
    [offer] = editor.sent("window/showMessageRequest")
    assert (WORST_CASE in offer["message"], hub.requests) == (True, [])

    editor.answer = "Add best"
    assert await editor.request("workspace/executeCommand", set_up) == {}
    await until(lambda: "`best` writes the docstrings" in messages(editor))
    assert fetched(hub) == ["HuggingFaceTB"]


async def test_the_first_question_names_both_models_with_their_sizes(start, hub, tmp_path, uri):
    editor = await start(environment=hub.environment(tmp_path))
    editor.open(uri, "def one(): return 1\n")
    assert await editor.request("textDocument/hover", editor.at(uri, 5)) is None
    [question] = editor.sent("window/showMessageRequest")
    assert f"({find_model(DEFAULT_MODEL).megabytes} MB)" in question["message"]
    assert (WORST_CASE in question["message"], hub.requests) == (True, [])
