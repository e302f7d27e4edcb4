import os

import pytest
from hypothesis import settings

from defscribe.models.catalog import find_model
from defscribe.models.install import install
from defscribe.models.tokenizer import ChatTokenizer
from defscribe.settings import DEFAULT_MODEL
from support import Scripted

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

for name in ("DEFSCRIBE_MODEL", "DEFSCRIBE_DEVICE"):
    os.environ.pop(name, None)


@pytest.fixture(scope="session")
def model_folder():
    """The real default model, downloaded and built on first use."""
    return install(find_model(DEFAULT_MODEL), lambda stage, share: None)


@pytest.fixture(scope="session")
def tokenizer(model_folder):
    return ChatTokenizer(model_folder)


@pytest.fixture
def scripted(tokenizer):
    return lambda *rounds: Scripted(tokenizer, rounds)
