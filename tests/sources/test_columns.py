"""What a table's columns are taken for, by their names and types."""

import pytest

from tagtalk.domain.connection import Connection
from tagtalk.domain.layout import Column, Layout
from tagtalk.sources import columns

KINDS = {"@": "instant", "#": "integer", "$": "text", "~": "float", "?": "boolean", "{": "other"}


def cast(spelt, cells=None, epoch=None, **roles):
    """Each word is a column: a sign for its kind, then its name."""
    layout = Layout("s", "t", tuple(Column(word[1:], KINDS[word[0]]) for word in spelt.split()))
    connection = Connection("postgresql", "db", roles=roles)
    layout = columns.with_time(layout, connection, lambda column: epoch)
    return layout if layout.problem else columns.with_roles(layout, connection, cells or {})


@pytest.mark.parametrize(
    ("spelt", "roles"),
    [
        ("#id @created_at @measured_at $name ~value", "ignored ignored time name value"),
        ("@time $tag #state ~value", "time name ignored value"),
        ("@time $sensor ~value ~battery", "time label tag tag"),
        ("@ts #line_no ~speed ?is_on #pieces {raw", "time label tag tag tag ignored"),
        ("@수집시간 $태그명 ~측정값 $단위", "time name value unit"),
        ("@time $operator_email $api_token ~value", "time ignored ignored tag"),
        ("@time #sensor_id ~reading", "time name value"),
        ("$eqp_id $tag_nm ~tag_val @reg_dt @meas_dt", "label name value ignored time"),
    ],
)
def test_roles_are_found(spelt, roles):
    assert [column.role for column in cast(spelt).columns] == roles.split()


def test_a_number_that_each_name_always_has_is_no_measurement():
    spelt = "$_NAME #_NUMERICID $_VALUE @_TIMESTAMP #dataintegrity"
    cells = {"_NAME": ["a", "b", "a"], "_NUMERICID": [4, 5, 4], "dataintegrity": [192, 0, 192]}
    roles = [column.role for column in cast(spelt, cells).columns]
    assert roles == ["name", "label", "value", "time", "quality"]


@pytest.mark.parametrize(
    ("value", "tick"),
    [(1.7e9, 10**9), (1.7e12, 10**6), (1.7e15, 1000), (1.7e18, 1), (20240301, None),
     (202403011200, None), (20240301120000, None), (None, None)],
)  # fmt: skip
def test_whole_numbers_are_times_only_if_they_could_be(value, tick):
    layout = cast("#ts ~x", epoch=value, ts="time")
    assert (None if layout.problem else layout.time.tick) == tick


def test_a_correction_that_cannot_work_says_why():
    assert "not numbers" in cast("@time {raw", raw="tag").problem
    assert "one value column" in cast("@time $name ~a ~b", a="value", b="value").problem
    assert "Only one" in cast("@a @b ~x", a="time", b="time").problem
