import pytest

from tagtalk.chat import Workspace
from tagtalk.store.dashboards import DashboardStore
from tests.dashboards.plant import plant


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with Workspace([plant()], tz="UTC", home=tmp_path_factory.mktemp("plant")) as opened:
        yield opened


@pytest.fixture
def owner(request):
    """Each test is a user of its own, so that they can share the imported data."""
    return request.node.name


@pytest.fixture
def chat(workspace, owner):
    return workspace.chat("none", owner=owner)


@pytest.fixture
def saved(workspace, owner):
    return DashboardStore(workspace.store, owner).visible


@pytest.fixture(autouse=True)
def small_files(monkeypatch, tmp_path):
    """These tests read no file's drawing code, which is most of the time that saving takes."""
    (script := tmp_path / "plotly.js").write_text("")
    monkeypatch.setattr("tagtalk.render.charts.plotly_js", lambda: script)
