"""Imported files, whose answers every database has to match."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import pyarrow.parquet as pq


class Files:
    lacks = frozenset({"empty_tables"})

    def __init__(self, folder):
        self._folder = folder

    def load(self, tables):
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        for name, rows in tables.items():
            pq.write_table(rows, folder / f"{name}.parquet")
        return [folder / f"{name}.parquet" for name in tables]


@contextmanager
def serve(unavailable):
    with tempfile.TemporaryDirectory() as folder:
        yield Files(folder)
