import subprocess
import sys
import sysconfig
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from editor import start_editor


@pytest.fixture
async def start(tmp_path, model_folder):
    """Start real servers that have the real model, in an empty workspace."""

    def start(options=None, **others):
        options = {"prefetch": False} | (options or {})
        return stack.enter_async_context(start_editor(tmp_path, options, **others))

    async with AsyncExitStack() as stack:
        yield start


@pytest.fixture
async def editor(start):
    return await start()


@pytest.fixture
def uri(tmp_path):
    return (tmp_path / "a file é.py").as_uri()


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A small corpus, from two packages of the standard library."""
    folder, library = tmp_path_factory.mktemp("corpus"), Path(sysconfig.get_path("stdlib"))
    command = Path(sys.executable).with_name("defscribe-train")
    subprocess.run([command, "corpus", folder, library / "email", library / "unittest"], check=True)
    return folder
