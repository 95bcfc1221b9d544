"""Files in the manner of historians, loggers and meters."""

import pytest


def test_historian_with_quality_units_and_digital_states(load):
    loaded = load(
        """Tag,Timestamp,Value,Quality,Units,Description
FIC101.PV,14-Mar-25 08:00:00,12.5,Good,m3/h,Feed flow
P101.RUN,14-Mar-25 08:00:00,Running,Good,,Feed pump
FIC101.PV,14-Mar-25 08:01:00,I/O Timeout,Bad,m3/h,Feed flow
FIC101.PV,14-Mar-25 08:02:00,0,Bad,m3/h,Feed flow
FIC101.PV,14-Mar-25 08:03:00,Shutdown,Good,m3/h,Feed flow
P101.RUN,14-Mar-25 08:03:00,Stopped,Good,,Feed pump
P101.RUN,14-Mar-25 08:04:00,Bad Input,Bad,,Feed pump
FIC101.PV,14-Mar-25 08:04:00,13,Good,m3/h,Feed flow
"""
    )
    flow, pump = loaded.table.tags
    assert loaded["FIC101.PV"] == [12.5, None, None, None, 13]
    assert (flow.unit, flow.description, flow.count, flow.states) == ("m3/h", "Feed flow", 2, ())
    assert (pump.states, loaded["P101.RUN"]) == (("Stopped", "Running"), [1, 0, None])
    assert "'FIC101.PV' has 3 missing values" in loaded.notes


def test_units_in_the_values_of_a_long_table(load):
    cells = ["air,21.5 °C", "line,4 bar", "air,22 °C", "air,70 °F"]
    loaded = load("item,value,time\n" + "".join(f"{c},2025-03-1{n}\n" for n, c in enumerate(cells)))
    assert (loaded.units, loaded["air"]) == ({"air": "°C", "line": "bar"}, [21.5, 22, None])


def test_error_is_a_state_only_among_other_states(load):
    cells = ["mode,RUN", "mode,ERROR", "mode,N/A", "flow,ERROR"]
    loaded = load("tag,value,time\n" + "".join(f"{c},2025-03-1{n}\n" for n, c in enumerate(cells)))
    assert [tag.states for tag in loaded.table.tags] == [("STOP", "RUN", "ERROR"), ()]
    assert (loaded["mode"], loaded["flow"]) == ([1, 2, None], [None])


def test_opc_quality_codes(load):
    text = (
        "TagName;DateTime;Value;OPCQuality\nT1;2025-03-14 08:00;5,5;192\nT1;2025-03-14 08:01;0;24\n"
    )
    assert load(text)["T1"] == [5.5, None]
    assert load(text, replace=True, roles={"OPCQuality": "label"})["T1"] == [5.5, 0]


def test_a_quality_column_beside_each_tag(load):
    loaded = load(
        "Time,A Value,A Quality,B Value,B Quality\n"
        "2025-03-14 08:00,1,Good,0,Bad\n2025-03-14 08:01,0,Bad,2,Good\n"
    )
    assert (loaded["A Value"], loaded["B Value"]) == ([1, None], [None, 2])


def test_the_quality_of_a_product_hides_no_measurement(load):
    loaded = load("time,width,quality\n2025-03-14 08:00,10.1,Good\n2025-03-14 08:01,12.9,Bad\n")
    assert (loaded["width"], loaded["quality"]) == ([10.1, 12.9], ["Good", "Bad"])


def test_logger_with_four_header_rows(load):
    loaded = load(
        """"TOA5","Mast","CR1000","1234","Std.32","CPU:mast.CR1","5678","Hourly"
"TIMESTAMP","RECORD","BattV","AirTC","RH"
"TS","RN","Volts","Deg C","%"
"","","Min","Avg","Smp"
"2025-03-14 23:00:00",41,12.9,4.5,"NAN"
"2025-03-14 24:00:00",42,12.8,4.1,81
"""
    )
    assert loaded.units == {"BattV": "Volts", "AirTC": "Deg C", "RH": "%"}
    assert loaded.times() == ["2025-03-14 23:00:00", "2025-03-15 00:00:00"]
    assert loaded["RH"] == [None, 81]


def test_logger_that_states_its_zone_and_drops_empty_cells(load):
    loaded = load(
        """"Plot Title: cold room"
"#","Date Time, GMT-05:00","Temp, °F (LGR S/N: 1)","Stopped (LGR S/N: 1)"
1,03/14/25 11:00:00 PM,38.125
2,03/15/25 12:00:00 AM,38.301
3,03/15/25 01:00:00 AM,,Logged
""",
        zone="Asia/Seoul",
    )
    assert loaded.times()[0] == "2025-03-15 04:00:00"
    assert loaded.units == {"Temp, °F (LGR S/N: 1)": "°F"}
    assert "2 rows with too few cells" in loaded.notes


def test_details_above_and_statistics_below(load):
    loaded = load(
        """Device:;Recorder 7
Start:;14.03.2025 08:00:00
Interval:;60
Time zone:;UTC+01:00

Datum;Uhrzeit;Druck [bar];Menge [kg]
14.03.2025;08:00:00;1,25;1.200,5
14.03.2025;08:01:00;1,5;980

Minimum;;1,25;980
Exported on 15.03.2025 by admin
"""
    )
    assert loaded.times() == ["2025-03-14 07:00:00", "2025-03-14 07:01:00"]
    assert (loaded["Druck [bar]"], loaded["Menge [kg]"]) == ([1.25, 1.5], [1200.5, 980])
    assert "Skipped 4 rows above the table" in loaded.notes
    assert "Skipped 2 rows with no time (first at line 10: 'Minimum 1,25 980')" in loaded.notes


def test_a_total_does_not_hide_the_hour_column(load):
    loaded = load("Date,Hour,kWh\n2025-03-14,22,1\n2025-03-14,23,2\n2025-03-14,24,3\nTotal,69,6\n")
    assert loaded.times()[-1] == "2025-03-15 00:00:00"
    assert loaded["kWh"] == [1, 2, 3]
    assert "hour 24" in loaded.notes


@pytest.mark.parametrize("name", ["집계시", "Settlement Hour"])
def test_an_hour_column_with_a_longer_name(load, name):
    rows = "".join(f"2025-03-14,{hour},{hour * 2.5}\n" for hour in range(24))
    assert load(f"date,{name},load\n{rows}").times()[-1] == "2025-03-14 23:00:00"


def test_hmi_log_with_milliseconds_in_a_column(load):
    loaded = load(
        ";Date,Time,Millitm,Tagname,Value,Status,Marker\n"
        "03/14/2025,08:00:00,250,Tank\\Level,41.5,,B\n03/14/2025,08:00:00,750,Tank\\Level,41.6,,\n"
    )
    assert loaded.times() == ["2025-03-14 08:00:00.25", "2025-03-14 08:00:00.75"]
    assert loaded["Tank\\Level"] == [41.5, 41.6]


def test_archive_with_a_second_time_as_a_number(load):
    loaded = load(
        '"VarName";"TimeString";"VarValue";"Validity";"Time_ms"\n'
        '"Level";"14.03.2025 08:00:00";41,5;1;45730333333,3333\n'
        '"Speed";"14.03.2025 08:00:00";900;1;45730333333,3333\n'
        '"Level";"14.03.2025 08:00:10";41,7;1;45730333449,0741\n'
    )
    assert (loaded["Level"], loaded["Speed"]) == ([41.5, 41.7], [900])


def test_time_series_database_export_with_annotations(load):
    loaded = load(
        """#group,false,false,true,true,false,false,true,true,true
#datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,dateTime:RFC3339,double,string,string,string
#default,_result,,,,,,,,
,result,table,_start,_stop,_time,_value,_field,_measurement,host
,,0,2025-03-14T00:00:00Z,2025-03-15T00:00:00Z,2025-03-14T08:00:00Z,1.5,flow,pumps,a
,,0,2025-03-14T00:00:00Z,2025-03-15T00:00:00Z,2025-03-14T08:01:00Z,1.6,flow,pumps,a
,,1,2025-03-14T00:00:00Z,2025-03-15T00:00:00Z,2025-03-14T08:00:00Z,7,head,pumps,a
"""
    )
    assert (loaded["flow"], loaded["head"]) == ([1.5, 1.6], [7])
    assert loaded.times("flow") == ["2025-03-14 08:00:00", "2025-03-14 08:01:00"]


def test_trend_export_with_times_for_each_tag(load):
    loaded = load(
        '"Flow Time";"Flow ValueY";"Level Time";"Level ValueY"\n'
        "14.03.2025 08:00:00;1,5;14.03.2025 08:00:30;40\n14.03.2025 08:01:00;1,6;;\n".encode(
            "utf-16"
        )
    )
    assert (loaded["Flow"], loaded["Level"]) == ([1.5, 1.6], [40])
    assert loaded.times("Level") == ["2025-03-14 08:00:30"]


def test_other_layouts_with_several_times_are_refused(refusal):
    text = "t1,a,b,t2,c\n2025-03-14 08:00,1,2,2025-03-14 09:00,3\n"
    assert "hold different times" in refusal(text, "roles")


@pytest.mark.parametrize("spelled", ["{:02}시", "{:02}:00", "H{}", "{}"])
def test_meter_with_a_column_for_each_hour(load, spelled):
    hours = ",".join(spelled.format(hour) for hour in range(1, 25))
    values = ",".join(map(str, range(1, 25)))
    text = f"일자,계량기,{hours},합계\n2025-03-14,본관,{values},300\n2025-03-15,본관,{values},300\n"
    loaded = load(text.encode("cp949"))
    assert loaded["value"] == [*range(1, 25)] * 2
    assert loaded.times()[::47] == ["2025-03-14 01:00:00", "2025-03-16 00:00:00"]
    assert "ignored: '합계'" in loaded.notes


def test_months_across_the_top(load):
    months, values = (",".join(f"{n}{end}" for n in range(1, 13)) for end in ("월", ""))
    loaded = load(f"연도,{months},계\n2024,{values},78\n")
    assert (loaded["value"][-1], loaded.times()[-1]) == (12, "2024-12-01 00:00:00")


def test_historian_that_gives_each_value_twice(load):
    lines = [f"2025-03-14 08:0{n},{t},{n}.5,{n}.5,0,60000\n" for n in range(5) for t in "AB"]
    loaded = load("DateTime,TagName,Value,vValue,Quality,Resolution\n" + "".join(lines))
    assert loaded["B"] == [0.5, 1.5, 2.5, 3.5, 4.5]


def test_a_first_row_with_no_readings_is_data(load):
    assert load("ts,a,b\n1741939200,Bad,Bad\n1741939201,1,2\n")["a"] == [None, 1]


def test_24_channels_are_not_hours(load):
    numbers = ",".join(map(str, range(1, 25)))
    loaded = load(f"time,{numbers}\n2025-03-14 08:00,{numbers}\n2025-03-14 08:01,{numbers}\n")
    assert (len(loaded.table.tags), loaded["7"]) == (24, [7, 7])


def test_dates_across_the_top(load):
    loaded = load("item,unit,2025-03-14,2025-03-15,2025-03-16\nsteam,t,1,2,3\npower,MWh,4,5,6\n")
    assert loaded.units == {"steam": "t", "power": "MWh"}
    assert (loaded["power"], loaded.times("power")[0]) == ([4, 5, 6], "2025-03-14 00:00:00")


def test_groups_above_repeated_names(load):
    loaded = load(",Pump 1,,Pump 2,\ntime,flow,head,flow,head\n2025-03-14,1,2,3,4\n")
    assert list(loaded.units) == ["Pump 1 flow", "Pump 1 head", "Pump 2 flow", "Pump 2 head"]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("date,time,Pump,\n,,flow,head", ["flow", "head"]),
        ("date,time,Pump,,Air,Rain\n,,flow,head,,", ["flow", "head", "Air", "Rain"]),
        ("date,time,P1,,P2,\n,,flow,head,flow,head", ["P1 flow", "P1 head", "P2 flow", "P2 head"]),
    ],
)
def test_a_header_of_two_rows_with_merged_cells(load, header, names):
    cells = ",".join(f"{n}.5" for n in range(len(names)))
    loaded = load(f"{header}\n2025-03-14,08:00,{cells}\n2025-03-14,09:00,{cells}\n")
    assert (list(loaded.units), loaded[names[1]]) == (names, [1.5, 1.5])


def test_tag_codes_with_descriptions_and_units_below(load):
    loaded = load("Time,TI101,PI102\n,Inlet temperature,Outlet pressure\n,°C,bar\n2025-03-14,1,2\n")
    tag = loaded.table.tags[1]
    assert (tag.name, tag.description, tag.unit) == ("PI102", "Outlet pressure", "bar")


@pytest.mark.parametrize("ending", ["", ","])
def test_rows_with_an_unnamed_number_in_front(load, ending):
    loaded = load(f"date,a,b{ending}\n7,2025-03-14,1,2{ending}\n8,2025-03-15,3,4{ending}\n")
    assert (list(loaded.units), loaded["a"]) == (["a", "b"], [1, 3])
    assert "only numbers the rows" in loaded.notes


def test_an_unnamed_number_in_front_of_a_serial_date(load):
    assert load("date,a\n7,45730.5,1\n8,45731.5,3\n")["a"] == [1, 3]


def test_columns_aligned_with_spaces(load):
    loaded = load(
        "# time      flow   head\n2025-03-14 08:00    1.5   20\n2025-03-14 08:01   11.5    9\n"
    )
    assert (loaded["flow"], loaded["head"]) == ([1.5, 11.5], [20, 9])
    assert loaded.times()[1] == "2025-03-14 08:01:00"


def test_no_header(load):
    loaded = load("2025-03-14 08:00,1.5,7\n2025-03-14 08:01,2.5,7\n")
    assert loaded["column 2"] == [1.5, 2.5]


def test_files_joined_end_to_end(load):
    loaded = load("time,x\n2025-03-14,1\ntime,x\n2025-03-15,2\n")
    assert loaded["x"] == [1, 2]
    assert "1 row repeating the header" in loaded.notes


def test_files_with_other_columns_joined_end_to_end(refusal):
    text = "time,flow,head\n2025-03-14,1,2\n2025-03-15,1,2\n\ntime,head,power\n2025-03-16,3,4\n"
    assert "Line 5 starts another table" in refusal(text)


def test_tags_stacked_under_titles_are_not_merged(refusal):
    block = "Tag: {}\ntime,value\n2025-03-14,1\n2025-03-15,2\n\n"
    assert "another table: 'Tag: FI102'" in refusal(block.format("FI101") + block.format("FI102"))


def test_a_log_of_states_alone(load):
    loaded = load("time,mode\n2025-03-14 08:00,ON\n2025-03-14 09:00,off\n2025-03-14 10:00,Trip\n")
    assert (loaded.table.tags[0].states, loaded["mode"]) == (("OFF", "ON", "Trip"), [1, 0, 2])
