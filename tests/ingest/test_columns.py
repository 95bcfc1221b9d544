"""Numbers, labels and series."""

from dataclasses import replace

import pytest

from tagtalk.domain.catalog import Label, Tag
from tagtalk.domain.times import MINUTE, SECOND


def column(*cells, separator=";", name="x"):
    lines = [f"{1741939200 + n}{separator}{cell}\n" for n, cell in enumerate(cells)]
    return f"time{separator}{name}\n" + "".join(lines)


@pytest.mark.parametrize(
    "cell",
    ["-1234.5", "-1234,5", "-1,234.5", "-1.234,5",
     "-1 234,5", "-1'234.5", "−1234.5", "(1,234.50)",
     "1234.5-", "-1.2345E+03", "-1,2345e3", "－１２３４．５", " -1234.5 ",
     "-1234.5 kW", "-$1,234.50"],
)  # fmt: skip
def test_spellings_of_a_number(load, cell):
    assert load(column(cell, "7"))["x"][0] == -1234.5


def test_words_are_missing_and_counted(load):
    loaded = load(column("1.5", "Bad", "", "N/A", "Bad", "inf", "NaN", "1e999", "<0.1", "2.5", "3"))
    assert loaded["x"] == [1.5, *[None] * 8, 2.5, 3]
    assert "'x' has 8 missing values: 'Bad' (2)" in loaded.notes


def test_a_unit_in_the_cells_is_kept_and_another_is_not_mixed_in(load):
    loaded = load(column("900 kW", "950 kW", "1.2 MW"))
    assert (loaded["x"], loaded.units) == ([900, 950, None], {"x": "kW"})
    assert "'1.2 MW' (1)" in loaded.notes


@pytest.mark.parametrize(("cell", "decimal"), [("1,234", ","), ("1.234", ".")])
def test_a_mark_that_may_be_either_is_refused(load, refusal, cell, decimal):
    assert f"Line 3 has '{cell}' in column 'x'" in refusal(column("7", cell), "decimal")
    assert load(column("7", cell), decimal=decimal)["x"] == [7, 1.234]


def test_thousands_between_quotes_in_a_comma_file(load):
    loaded = load(column("7", '"1,234"', separator=","))
    assert loaded["x"] == [7, 1234]
    assert "marking thousands" in loaded.notes


def test_both_marks_in_one_column_are_refused(refusal):
    assert "Line 4 has '3,5'" in refusal(column("1.5", "2.5", "3,5"), "decimal")


def test_decimal_commas_between_commas_are_refused(refusal):
    assert "have 3 cells" in refusal(column("1,5", "2,5", separator=","), "header_row")
    assert "Line 4 has 3 cells" in refusal(column("1", "2", "2,5", separator=","), "separator")


@pytest.mark.parametrize(
    ("early", "late", "expected"),
    [
        ("1", ["1.6"], 1.6),
        ("1", ["1,6"], 1.6),
        ("1,234", ["1,6"], 1.6),
        ("", ["1,6"], 1.6),
        ("", ["Open"], "Open"),
        ("Shutdown", [f"{n}.5" for n in range(100)], 99.5),
    ],
)
def test_the_end_of_a_long_file_counts_as_much_as_its_start(
    load, small_blocks, early, late, expected
):
    loaded = load(column(*(f"0;{cell}" for cell in [early] * 200 + late), name="y;x"))
    assert loaded["x"][-1] == expected
    assert loaded.table.rows == 200 + len(late)


def test_a_late_value_in_an_unnamed_column_is_not_lost(load, small_blocks):
    assert load(column(*["1;"] * 200, "1;5", name="x;"))["column 3"][-1] == 5


@pytest.mark.parametrize(
    ("header", "unit"),
    [("Flow (m³/h)", "m³/h"), ("Flow [Nm3/h]", "Nm3/h"), ("온도（℃）", "℃"), ("Temp (inlet)", None),
     ("Pump (2)", None), ("Power (kW) ", "kW"), ("Level[3]", None)],
)  # fmt: skip
def test_units_in_headers(load, header, unit):
    assert load(column("1", name=header)).units == {header.strip(): unit}


def test_every_field_is_filled(load):
    loaded = load(
        "time,site,fast (V),slow,on,shift\n"
        "2025-03-14 00:02,B,5,,true,Day\n2025-03-14 00:00,B,4,9,false,Day\n"
        "2025-03-14 00:01,B,-1,,TRUE,Night\n2025-03-14 00:03,B,2,8,true,Day\n"
        "2025-03-14 00:00,A,3,,true,Day\n2025-03-14 00:01,A,3,,true,\n",
        zone="Asia/Seoul",
    )
    table, start = loaded.table, 1741878000 * SECOND
    span = {"first": start, "last": start + 3 * MINUTE}
    assert [replace(tag, column="") for tag in table.tags] == [
        Tag("fast (V)", "", "V", 6, step=MINUTE, minimum=-1, maximum=5, **span),
        Tag("slow", "", None, 2, step=3 * MINUTE, minimum=8, maximum=9, **span),
        Tag("on", "", None, 6, step=MINUTE, minimum=0, maximum=1, states=("false", "true"), **span),
    ]
    assert [replace(label, column="") for label in table.labels] == [
        Label("site", "", ("B", "A"), 2, splits_series=True),
        Label("shift", "", ("Day", "Night"), 2),
    ]
    assert (table.rows, table.step, table.zone) == (6, MINUTE, "Asia/Seoul")
    assert loaded["fast (V)"] == [3, 3, 4, -1, 5, 2]
    assert set(loaded.select("typeof(time)")) == {"TIMESTAMP_NS"}


def test_figures_do_not_depend_on_where_batches_end(load):
    lines = [
        f"{1741939200 + n * s},{t},{n}\n" for t, s in (("A", 2), ("B", 3)) for n in range(3000)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tagtalk.ingest.sorted_rows.CELLS_IN_A_BATCH", 1)
        tags = load("time,tag,value\n" + "".join(lines)).table.tags
    assert [(t.count, t.step, t.maximum) for t in tags] == [
        (3000, s * SECOND, 2999) for s in (2, 3)
    ]


def panel(header, cells):
    lines = [f"2025-03-14 08:{m:02},{cells(m, n)}\n" for n in (1, 2, 3) for m in range(20)]
    return f"time,{header}\n" + "".join(lines)


def splitting(loaded):
    return [label.name for label in loaded.table.labels if label.splits_series]


@pytest.mark.parametrize("name", ["machine", "Oven", "meter_id"])
def test_numbers_that_split_the_series_are_labels(load, name):
    loaded = load(panel(f"count,{name},running", lambda m, n: f"{m * 3 + n},{n},{m % 2}"))
    assert splitting(loaded) == [name]
    assert loaded.table.labels[0].values == ("1", "2", "3")
    assert (list(loaded.units), loaded.table.step) == (["count", "running"], MINUTE)


def test_two_labels_together_split_and_a_status_does_not(load):
    def cells(m, n):
        return f"{'XXY'[n - 1]},{'pqp'[n - 1]},{['ON', 'OFF'][(m + n) % 2]},{m}.5"

    assert splitting(load(panel("area,oven,state,x", cells))) == ["area", "oven"]


def test_measurements_at_repeated_times_stay_tags_in_file_order(load):
    loaded = load(panel("a,b", lambda m, n: f"{100 * m - n},{m}"))
    assert (list(loaded.units), loaded["a"][:3]) == (["a", "b"], [-1, -2, -3])
    assert "Kept 40 rows with the same time" in loaded.notes


def test_devices_that_never_share_a_time_have_their_own_series(load):
    lines = [f"2025-03-14 08:{m:02}:0{n},d{n},1.5\n" for m in range(9) for n in (1, 2)]
    loaded = load("time,device,x\n" + "".join(lines))
    assert (splitting(loaded), loaded.table.step) == (["device"], MINUTE)


def test_a_lone_value_keeps_its_name(load):
    loaded = load(column("1", name="value"))
    assert (loaded.table.is_long, loaded.units) == (False, {"value": None})


def test_roles_overrule_the_guess(load, refusal):
    text = "time,what,amount,note\n2025-03-14,steam,1,x\n2025-03-14,air,2,y\n"
    loaded = load(text, roles={"What": "name", "note": "ignored"})
    assert (loaded["air"], loaded.table.labels) == ([2], ())
    assert "no column 'wat'" in refusal(text, "roles", roles={"wat": "name"})
    assert "one name column" in refusal(text, "roles", roles={"what": "name", "note": "name"})


def test_headers_and_cells_stay_text(load):
    name = "x'); DROP TABLE staged; --"
    loaded = load(f'time,"{name}",position,name\n2025-03-14,1,2,"a\'); --"\n', table="../it's {a}")
    assert (loaded[name], loaded["position"], loaded["name"]) == ([1], [2], ["a'); --"])
    assert loaded.table.files[0].parent.name == "data"


def test_codes_for_missing_values_are_pointed_out(load):
    assert "-9999 in 'x'" in load(column("1", "-9999")).notes
