import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from tagtalk.domain.errors import UsageError
from tagtalk.store.secrets import Secrets


def test_a_secret_is_for_one_owner_and_one_address(tmp_path):
    Secrets(tmp_path).put("kim", "openai", "sk-비밀", "https://one.example")
    secrets = Secrets(tmp_path)
    assert secrets.get("kim", "openai", "https://one.example") == "sk-비밀"
    assert secrets.get("kim", "openai", "https://two.example") is None
    assert secrets.get("lee", "openai", "https://one.example") is None
    assert stat.S_IMODE((tmp_path / "secrets.json").stat().st_mode) == 0o600
    secrets.hand_over("kim", "lee")
    assert (secrets.names("kim"), secrets.names("lee")) == ([], ["openai"])
    secrets.remove("lee")
    assert "sk-" not in (tmp_path / "secrets.json").read_text()


def test_writers_at_once_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: Secrets(tmp_path).put("", f"key{n}", "x"), range(8)))
    assert len(Secrets(tmp_path).names("")) == 8


@pytest.mark.parametrize("text", ['{"format": 2, "secrets": "hunter2"}', '{"hunter2'])
def test_a_file_that_cannot_be_read_is_neither_shown_nor_overwritten(tmp_path, text):
    (tmp_path / "secrets.json").write_text(text)
    with pytest.raises(UsageError) as caught:
        Secrets(tmp_path).put("", "key", "x")
    assert "hunter2" not in str(caught.value)
    assert (tmp_path / "secrets.json").read_text() == text
