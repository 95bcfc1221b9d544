"""Units are known by their usual spellings, and convert by their definitions."""

import pytest

from tagtalk.domain import units
from tagtalk.domain.catalog import Tag


@pytest.mark.parametrize(
    ("value", "source", "target", "expected"),
    [
        (-40, "℃", "degF", -40),
        (0, "K", "°C", -273.15),
        (1, "atm", "psi", 14.695949),
        (1, "kg/cm2", "bar", 0.980665),
        (3.6, "㎥/h", "L/s", 1),
        (1, "mw", "kW", 1000),
        (1, "mW", "W", 0.001),
    ],
)
def test_conversion(value, source, target, expected):
    scale, offset = units.conversion(units.unit_named(source), units.unit_named(target))
    assert value * scale + offset == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("power_kw", "kW"),
        ("temp_c", "°C"),
        ("phase_a", None),
        ("temp_min", None),
        ("gust_speed_ms", "m/s"),
        ("latency_ms", "ms"),
    ],
)
def test_a_name_may_end_in_its_unit(name, unit):
    assert units.unit_of(Tag(name, "value")) == unit


@pytest.mark.parametrize(
    ("rate", "total"),
    [("t/h", "t"), ("lpm", "L"), ("Nm3/h", "Nm³"), ("MW", "MWh"), ("gpm", "gal"), ("km/h", None)],
)
def test_a_rate_adds_up_in_its_own_unit(rate, total):
    assert units.total_of(units.unit_named(rate)) == units.unit_named(total)


def test_every_power_and_flow_has_a_total():
    rates = [unit for unit in units.UNITS.values() if unit.dimension.endswith(("power", "flow"))]
    assert [rate for rate in rates if not units.total_of(rate)] == []
