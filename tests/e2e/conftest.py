from contextlib import AsyncExitStack

import pytest

from model_export.bench.editor import start_editor


@pytest.fixture
async def start(tmp_path, model_folder):
    """Start real servers that have the real model, in an empty workspace."""
    async with AsyncExitStack() as stack:
        yield lambda **options: stack.enter_async_context(start_editor(tmp_path, **options))


@pytest.fixture
async def editor(start):
    return await start()


@pytest.fixture
def uri(tmp_path):
    return (tmp_path / "a file é.py").as_uri()
