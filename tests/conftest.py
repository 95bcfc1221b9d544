"""Fixtures for every test: a throwaway home, and skips that become failures in CI."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tagtalk.embedded import models
from tagtalk.embedded.encoder import shared_encoder

settings.register_profile("tagtalk", derandomize=True, deadline=None, database=None)
settings.load_profile("tagtalk")

SAMPLE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# Looked up now, because each test gets an empty cache.
TINY_MODEL = models.path_of("smollm2-135m")
ENCODER = models.path_of(models.ENCODER)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test away from the user's own data."""
    folder = tmp_path / "tagtalk-home"
    monkeypatch.setenv("TAGTALK_HOME", str(folder))
    # With no model in the cache, a chat that names none is planned by the rules alone.
    monkeypatch.setenv("TAGTALK_CACHE", str(tmp_path / "tagtalk-cache"))
    return folder


@pytest.fixture(scope="session")
def unavailable():
    """Call with a reason when something a test needs is missing: a skip here, a failure in CI."""

    def skip_or_fail(reason):
        (pytest.fail if os.environ.get("TAGTALK_TEST_EVERYTHING") else pytest.skip)(reason)

    return skip_or_fail


@pytest.fixture(scope="session")
def sample_data(unavailable):
    """Public data sets that are kept beside the checkout, because their licences differ."""
    if not SAMPLE_DATA.is_dir():
        unavailable("the public sample data is not beside this checkout")
    return SAMPLE_DATA


@pytest.fixture(scope="session")
def tiny_model(unavailable):
    """The weights of a real language model that is too small to judge anything."""
    return TINY_MODEL or unavailable("smollm2-135m has not been fetched")


@pytest.fixture
def encoder_at_hand(unavailable, monkeypatch):
    """Fetching the model for search by meaning gives the real one, with no download."""
    weights = ENCODER or unavailable(f"{models.ENCODER} has not been fetched")

    def fetch(name, progress):
        progress("download", 1, 2)
        models.target_of(name).parent.mkdir(parents=True, exist_ok=True)
        if not models.path_of(name):
            shutil.copy(weights, models.target_of(name))

    monkeypatch.setattr(models, "fetch", fetch)
    yield
    shared_encoder(models.target_of(models.ENCODER)).close()


@pytest.fixture
def own_pages(tmp_path, monkeypatch):
    """A short manual in place of Tagtalk's own, which each new home would index."""
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "a.md").write_text("# Widgets\nA widget spins.")
    monkeypatch.setattr("tagtalk.manuals.shelf.OWN_PAGES", tmp_path / "docs")
    return tmp_path / "docs"
