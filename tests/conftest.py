import copy
import os
from pathlib import Path

import pytest
from hypothesis import settings

from defscribe.cache import cache_folder
from defscribe.models.install.registry import find_model
from defscribe.models.install.setup import install
from defscribe.models.tokenizer import ChatTokenizer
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
def tokenizer(model_folder):
    return ChatTokenizer(model_folder)


@pytest.fixture
def scripted(tokenizer):
    """Make a model that answers from a script; it gets terse prompts only if `tuned`."""

    def make(*rounds, tuned=False):
        own = copy.copy(tokenizer)
        own.prompts = 1 if tuned else 0
        return Scripted(own, rounds)

    return make
