"""Each database starts when a test first needs it, and serves all the rest."""

from contextlib import ExitStack
from functools import cache
from importlib import import_module

import pytest

from tests.sources import backends


@pytest.fixture(scope="session")
def started(unavailable):
    with ExitStack() as stack:

        @cache
        def start(name):
            module = import_module(f"{backends.__name__}.{name}")
            return stack.enter_context(module.serve(unavailable))

        yield start


@pytest.fixture(params=backends.NAMES)
def backend(request, started):
    return started(request.param)


@pytest.fixture(params=["postgresql", "clickhouse"])
def server(request, started):
    return started(request.param)


@pytest.fixture
def postgresql(started):
    return started("postgresql")


@pytest.fixture
def clickhouse(started):
    return started("clickhouse")
