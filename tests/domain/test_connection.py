from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagtalk.domain.connection import Connection, without_passwords
from tagtalk.domain.errors import UsageError


@pytest.mark.parametrize(
    ("url", "address", "password"),
    [
        ("postgres://kim:pw@db:5433/plant", "postgresql://kim@db:5433/plant", "pw"),
        ("postgresql://kim:p@s/s#w?d@db/plant", "postgresql://kim@db/plant", "p@s/s#w?d"),
        ("postgresql+psycopg://kim@[::1]/a%20b", "postgresql://kim@[::1]/a%20b", ""),
        ("jdbc:postgresql://db/p?user=kim&password=a@b+c", "postgresql://kim@db/p", "a@b+c"),
        ("postgresql:///plant?host=/run/pg", "postgresql://%2Frun%2Fpg/plant", ""),
        ("postgresql://db/p?sslmode=require&tz=UTC", "postgresql://db/p?sslmode=require", ""),
        ("http://kim:pw@db:8123", "clickhouse://kim@db:8123", "pw"),
        ("https://db:8443/plant", "clickhouses://db:8443/plant", ""),
        ("http://db:5654/?token=abc", "machbase://db:5654", "abc"),
        ("https://db", "machbases://db:443", ""),
    ],
)
def test_a_url_is_read_as_people_write_it(url, address, password):
    connection = Connection.parse(url)
    assert (connection.address, connection.password) == (address, password)
    assert Connection.parse(address).address == address


def test_a_url_may_choose_tables_and_the_zone_of_their_times():
    connection = Connection.parse("postgresql://db/p?table=a&table=Hist.B&tz=Asia/Seoul")
    assert connection.zone == "Asia/Seoul"
    tables = [("public", "a"), ("hist", "b"), ("public", "b")]
    assert [connection.wants(*table) for table in tables] == [True, True, False]


@pytest.mark.parametrize(
    "url",
    [
        "kim:hunter2@db/plant",
        "mysql://kim:hunter2@db/plant",
        "postgresql://kim:hunter2/plant",
        "postgresql://kim:hunter2@db:99999",
        "postgresql://db?sslpassword=hunter2",
    ],
)
def test_a_refusal_does_not_repeat_the_url(url):
    with pytest.raises(UsageError) as caught:
        Connection.parse(url)
    assert "hunter2" not in str(caught.value)


@given(st.text(st.characters(codec="utf-8")))
def test_any_escaped_password_survives_and_never_prints(password):
    connection = Connection.parse(f"postgresql://kim:{quote(password, safe='')}@db/plant")
    assert connection.password == password
    without = replace(connection, password="")
    assert (str(connection), repr(connection)) == (str(without), repr(without))


@given(st.text(":/@?=&#%[]a1.", max_size=14))
def test_any_text_is_read_or_refused_in_words(rest):
    with suppress(UsageError):
        address = Connection.parse(f"clickhouse://{rest}").address
        assert address.startswith("clickhouse://")


@pytest.mark.parametrize(
    ("pasted", "kept"),
    [
        ("use postgresql://kim:p@ss/w#rd@db/plant now", "use postgresql://kim:***@db/plant now"),
        ("machbase://:TOKEN@neo:5654", "machbase://:***@neo:5654"),
        ("clickhouse://ch:8123/a?password=x1&tz=UTC", "clickhouse://ch:8123/a?password=***&tz=UTC"),
        ("postgresql://kim@db:5432/plant at 10:30", "postgresql://kim@db:5432/plant at 10:30"),
    ],
)
def test_a_password_that_is_pasted_into_a_question_is_blanked(pasted, kept):
    assert without_passwords(pasted) == kept
