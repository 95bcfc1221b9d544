from contextlib import ExitStack

import pytest

from tagtalk.chat import Workspace
from tests.reports import samples
from tests.web.conftest import browser, page, serve  # noqa: F401


@pytest.fixture(scope="session")
def plant(tmp_path_factory):
    with Workspace([samples.plant()], tz="UTC", home=tmp_path_factory.mktemp("plant")) as opened:
        yield opened


@pytest.fixture
def ask_about():
    """Asks one question about a DataFrame."""
    with ExitStack() as stack:

        def ask(frame, question):
            return stack.enter_context(Workspace([frame], tz="UTC")).chat("none").ask(question)

        yield ask
