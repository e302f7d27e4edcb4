"""Where the shipped weights are, and where defscribe keeps what it can make again."""

import os
from pathlib import Path

from platformdirs import user_cache_path

WEIGHTS = Path(__file__).parent / "weights"


def cache_folder() -> Path:
    """Return the cache folder, which may not exist yet."""
    chosen = os.environ.get("DEFSCRIBE_CACHE")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("defscribe", False)
