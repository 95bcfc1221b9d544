"""One stand-in for all these tests. Its faults, files and tokens are reset for each."""

from contextlib import ExitStack, closing
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest

from tagtalk.chat import Workspace
from tagtalk.domain.connection import Connection
from tagtalk.sources.connecting import open_source
from tests.machbase.plant import ZONE, frame
from tests.machbase.stand_in import StandIn
from tests.sources.backends.machbase import Neo


@pytest.fixture(scope="session")
def stand_in():
    with closing(StandIn()) as started:
        yield started


@pytest.fixture
def server(stand_in):
    stand_in.reset()
    yield stand_in
    stand_in.reset()


@pytest.fixture(scope="session")
def neo(stand_in):
    """For making tables in it."""
    return Neo(stand_in.url)


@pytest.fixture(scope="session")
def plant_url(neo):
    return neo.url(
        neo.make(neo.owner(), "plant", pa.Table.from_pandas(frame(), preserve_index=False))
    )


@pytest.fixture(scope="session")
def plant(plant_url, tmp_path_factory):
    with Workspace(source=plant_url, tz=ZONE, home=tmp_path_factory.mktemp("neo")) as workspace:
        yield workspace


@pytest.fixture
def chat(plant, server):
    return plant.chat("none")


@pytest.fixture
def opened(server):
    with ExitStack() as stack:
        yield lambda url: stack.enter_context(
            closing(open_source(Connection.parse(url), ZoneInfo("UTC")))
        )
