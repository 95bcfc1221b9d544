import unicodedata

import pytest

from tagtalk.domain.account import User
from tagtalk.domain.errors import UsageError
from tagtalk.domain.glossary import Glossary
from tagtalk.store import Store
from tagtalk.store.accounts import Accounts
from tagtalk.store.artifacts import Artifacts
from tagtalk.store.secrets import Secrets
from tests.web.conftest import quick_hashes  # noqa: F401

PASSWORD = "비밀번호 네 단어"


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def accounts(store, tmp_path):
    return Accounts(store, tmp_path)


@pytest.fixture
def files_of(store, tmp_path):
    return lambda owner: Artifacts(store, tmp_path / "artifacts", owner)


def test_a_name_and_a_password_are_the_same_from_any_keyboard(accounts):
    accounts.add("김Kim", PASSWORD)
    name, password = (unicodedata.normalize("NFD", text) for text in ("김KIM", PASSWORD))
    assert accounts.with_password(name, password) == User("김kim", is_admin=True)
    assert accounts.with_password(name, password + " ") is None
    for wrong in (name, "", "*", "-x", "a b", "a/b", "a\nb", "x" * 65):
        with pytest.raises(UsageError):
            accounts.free_name(wrong)


def test_the_first_account_takes_what_had_no_owner_and_the_last_leaves_it(
    store, accounts, files_of, tmp_path
):
    chart, secrets = files_of("").save("chart", "Level", "<p>"), Secrets(tmp_path)
    store.save_setting("model", "local")
    store.save_glossary(Glossary({"well": "LT-1"}))
    secrets.put("", "openai", "key")

    def things_of(owner):
        found = files_of(owner).path(chart.id), store.setting("model", owner)
        return (*found, secrets.get(owner, "openai"))

    everything, nothing = (chart.path, "local", "key"), (None, None, None)
    assert [accounts.add(name, PASSWORD).is_admin for name in ("kim", "lee")] == [True, False]
    assert list(map(things_of, ["", "kim", "lee"])) == [nothing, everything, nothing]
    assert store.glossary().aliases == {"well": "LT-1"}
    assert [accounts.remove("lee"), accounts.remove("kim")] == ["kim", None]
    assert things_of("") == everything


def test_a_removed_user_leaves_only_what_they_shared(store, accounts, files_of, tmp_path):
    for name in ("kim", "lee"):
        accounts.add(name, PASSWORD)
    private, shared = (files_of("lee").save("report", title, "<p>") for title in ("Pay", "Pump"))
    files_of("lee").share(shared.id, True)
    store.save_setting("model", "openai:lees-own", "lee")
    Secrets(tmp_path).put("lee", "openai", "lees-key")
    accounts.remove("lee")
    assert [(one.id, one.owner) for one in files_of("kim").listed()] == [(shared.id, "kim")]
    assert not private.path.exists()
    assert all(b"lees-" not in file.read_bytes() for file in tmp_path.glob("s*"))

    late = files_of("lee").save("chart", "An answer that was under way", "<p>")
    accounts.add("lee", PASSWORD)  # another person
    assert files_of("lee").path(late.id) is None


def test_users_are_never_left_with_no_administrator(accounts):
    for name in ("kim", "lee"):
        accounts.add(name, PASSWORD)
    for change in (lambda: accounts.remove("kim"), lambda: accounts.set_admin("kim", False)):
        with pytest.raises(UsageError, match="only administrator"):
            change()
    assert accounts.users() == [User("kim", True), User("lee", False)]
    accounts.set_admin("lee", True)
    assert accounts.remove("kim") == accounts.first_administrator() == "lee"


def test_a_chart_from_before_there_were_owners_is_the_first_administrators(
    accounts, files_of, tmp_path
):
    (tmp_path / "artifacts").mkdir()
    for name in ("0123456789abcdef", "fedcba9876543210"):
        (tmp_path / f"artifacts/{name}.html").write_text("<title>Flow &amp; level</title>")
    assert files_of("").page("0123456789abcdef") == b"<title>Flow &amp; level</title>"
    for name in ("kim", "lee"):
        accounts.add(name, PASSWORD)
    files_of("lee").remove("fedcba9876543210")
    assert files_of("lee").listed() == []
    assert [one.title for one in files_of("kim").listed()] == ["Flow & level"] * 2
