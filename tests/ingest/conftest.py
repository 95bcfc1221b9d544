from dataclasses import dataclass
from itertools import count

import duckdb
import pytest

from tagtalk.domain.catalog import Table
from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.imports import ImportOptions, ImportReport
from tagtalk.ingest import Library, preview


@dataclass
class Loaded:
    """An imported table, read back as a query would read it."""

    table: Table
    report: ImportReport

    @property
    def notes(self):
        return "\n".join(self.report.notes)

    @property
    def units(self):
        return {tag.name: tag.unit for tag in self.table.tags}

    def select(self, expression, tag=None):
        where = " WHERE name = $tag" if tag and self.table.is_long else ""
        arguments = {"file": str(self.table.files[0])} | ({"tag": tag} if where else {})
        rows = duckdb.execute(f"SELECT {expression} FROM read_parquet($file){where}", arguments)
        return [value for (value,) in rows.fetchall()]

    def times(self, tag=None):
        """In UTC, with decimals only where there are any."""
        return self.select("time::VARCHAR", tag)

    def __getitem__(self, name):
        if name in self.table.labels_by_name:
            return self.select(self.table.labels_by_name[name].column)
        return self.select(self.table.tags_by_name[name].column, name)


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "library")


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a new file."""
    numbers = count()

    def write(content, name="data.csv"):
        path = tmp_path / f"export{next(numbers)}" / name
        path.parent.mkdir()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def load(library, save):
    """Import text, bytes, a path or a frame. A second call appends to the same table."""

    def add(data, **options):
        data = save(data) if isinstance(data, str | bytes) else data
        [report] = library.add(data, ImportOptions(**options))
        return Loaded(library.catalog().tables_by_name[report.table], report)

    return add


@pytest.fixture
def refusal(library, save):
    """The message with which a file is refused, having checked that nothing changed."""

    def refuse(data, settled_by=..., **options):
        path = save(data) if isinstance(data, str | bytes) else data
        before = library.revision()
        with pytest.raises(UnreadableFile) as raised:
            library.add(path, ImportOptions(**options))
        assert library.revision() == before
        if settled_by is not ...:
            shown = preview(path, ImportOptions(**options))
            assert shown.problem in str(raised.value)
            assert shown.settled_by == settled_by
        return str(raised.value)

    return refuse


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a file of a few kilobytes as long as a huge one, as far as chunks go."""
    monkeypatch.setattr("tagtalk.ingest.formats.streams._FIRST_BLOCK", 500)
    monkeypatch.setattr("tagtalk.ingest.formats.streams._BLOCK", 1000)
