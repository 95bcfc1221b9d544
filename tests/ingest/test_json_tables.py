import json

import pandas as pd
import pytest

TIMES = ["2025-03-14 10:00:00", "2025-03-14 10:01:00", "2025-03-14 10:02:00"]
FLOW = [1.5, None, 2.25]
FRAME = pd.DataFrame({"time": pd.to_datetime(TIMES), "flow": FLOW})
ROWS = {"columns": ["time", "flow"], "rows": list(zip(TIMES, FLOW, strict=True))}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        {"time": TIMES, "flow": FLOW},
        {"site": [37.5, 127], "hourly": {"time": TIMES, "flow": FLOW}},
        ROWS,
        {"success": True, "data": {**ROWS, "types": ["datetime", "double"]}},
    ],
)
def test_a_table_written_by_columns_or_by_rows(load, document, indent):
    loaded = load(json.dumps(document, indent=indent), zone="UTC")
    assert (loaded.times(), loaded["flow"], list(loaded.units)) == (TIMES, FLOW, ["flow"])


@pytest.mark.parametrize("frame", [FRAME, FRAME.set_index("time")], ids=["column", "index"])
@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_what_pandas_writes(load, frame, orient):
    loaded = load(frame.to_json(orient=orient, date_format="iso"), zone="UTC")
    assert (loaded.times(), loaded["flow"], list(loaded.units)) == (TIMES, FLOW, ["flow"])


def test_a_lone_record_with_lists_stays_one_record(load):
    loaded = load(json.dumps({"time": TIMES[0], "axis": [1, 2], "gain": [3, 4]}))
    assert (loaded["axis.1"], loaded["gain.0"]) == ([2], [3])


def test_ragged_tables_are_refused(refusal):
    assert "'flow' has 2" in refusal(json.dumps({"time": TIMES, "flow": [1, 2]}))
    assert "Row 2" in refusal(json.dumps({**ROWS, "rows": [[TIMES[0], 1], [TIMES[1]]]}))
