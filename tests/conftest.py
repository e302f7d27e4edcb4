import argparse
import copy
import inspect
import json
import os
from pathlib import Path

import pytest
from hypothesis import settings
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from defscribe.cache import cache_folder
from defscribe.models.install.registry import find_model
from defscribe.models.install.setup import install
from defscribe.models.tokenizer import (
    END_OF_TURN,
    NEWEST_PROMPTS,
    START_OF_TURN,
    TUNED_MARK,
    ChatTokenizer,
)
from defscribe.settings import DEFAULT_MODEL
from support import Scripted

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# As the `defscribe` command does, so that a busy machine does not stall the models.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
for name in ("DEFSCRIBE_MODEL", "DEFSCRIBE_DEVICE"):
    os.environ.pop(name, None)


def pytest_addoption(parser):
    parser.addoption("--real-code", type=Path, action="append", default=[], metavar="FOLDER")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keep the tests' indexes out of the user's cache, but share its built models."""
    (models := cache_folder() / "models").mkdir(parents=True, exist_ok=True)
    (folder := tmp_path_factory.mktemp("cache")).joinpath("models").symlink_to(models)
    os.environ["DEFSCRIBE_CACHE"] = str(folder)


@pytest.fixture(scope="session")
def model_folder(own_cache):
    """The real default model, downloaded and built on first use."""
    return install(find_model(DEFAULT_MODEL), lambda stage, share: None)


@pytest.fixture(scope="session")
def tokenizer(tmp_path_factory):
    """A small tokenizer that is made on the spot, so that unit tests need no download."""
    folder = tmp_path_factory.mktemp("tokenizer")
    made = Tokenizer(models.BPE())
    made.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    made.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=4000,
        special_tokens=[START_OF_TURN, END_OF_TURN],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    made.train([argparse.__file__, inspect.__file__], trainer)
    made.save(str(folder / "tokenizer.json"))
    (folder / TUNED_MARK).write_text(json.dumps({"prompts": NEWEST_PROMPTS}))
    return ChatTokenizer(folder)


@pytest.fixture
def scripted(tokenizer):
    """Make a model that answers from a script. It knows the prompts that we ship, or others."""

    def make(*rounds, prompts=NEWEST_PROMPTS):
        own = copy.copy(tokenizer)
        own.prompts = prompts
        return Scripted(own, rounds)

    return make
