"""Spares a one-off command some work that only a long-lived process gains from."""

import atexit
import gc
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def start_quickly() -> None:
    # Imports make many objects and no garbage, and at exit the system frees them all at once.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    _keep_arrow_from_importing_pandas()


def _keep_arrow_from_importing_pandas() -> None:
    """Arrow looks for pandas once, at its first value. A command never hands it a data frame."""
    import pyarrow

    finder = _NoPandas()
    sys.meta_path.insert(0, finder)
    try:
        pyarrow.scalar(0)
    finally:
        sys.meta_path.remove(finder)
