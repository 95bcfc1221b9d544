"""Spares a one-off command the import of pandas, which is about a sixth of its time."""

import sys


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def keep_arrow_from_importing_pandas() -> None:
    """Arrow looks for pandas once, at its first value. A command never hands it a data frame."""
    import pyarrow

    finder = _NoPandas()
    sys.meta_path.insert(0, finder)
    try:
        pyarrow.scalar(0)
    finally:
        sys.meta_path.remove(finder)
