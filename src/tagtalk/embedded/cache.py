"""Where models are kept. It is apart from the user's data, since it can all be fetched again."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    chosen = os.environ.get("TAGTALK_CACHE") or platformdirs.user_cache_dir("tagtalk")
    return Path(chosen).expanduser().absolute()
