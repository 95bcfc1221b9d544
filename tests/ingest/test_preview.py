from tagtalk.domain.imports import ImportOptions
from tagtalk.ingest import preview

EXPORT = (
    "Log\nZeit;Druck;Modus\n;bar;\n14.03.2025 08:00;1,5;Hand\nPause;;\n14.03.2025 09:00;Bad;Auto\n"
)


def test_shows_the_cells_beside_their_reading(save):
    shown = preview(save(EXPORT), ImportOptions(zone="Europe/Berlin"))
    assert [(c.name, c.role, c.unit) for c in shown.columns] == [
        ("Zeit", "time", None),
        ("Druck", "tag", "bar"),
        ("Modus", "label", None),
    ]
    assert shown.cells[0] == ["14.03.2025 08:00", "1,5", "Hand"]
    assert shown.times == ["2025-03-14T08:00:00+01:00", None, "2025-03-14T09:00:00+01:00"]
    assert [row[1:] for row in shown.values] == [[1.5, "Hand"], [None, None], [None, "Auto"]]
    assert shown.problem is None


def test_its_options_import_the_same_table(save, load):
    path = save(EXPORT)
    options = preview(path, ImportOptions()).options
    chosen = (
        options.table,
        options.separator,
        options.decimal,
        options.header_row,
        options.date_order,
    )
    assert chosen == ("data", ";", ",", 2, "dmy")
    plain, settled = load(path), load(path, **options.model_dump() | {"replace": True})
    assert (settled.table.tags, settled.times()) == (plain.table.tags, plain.times())


def test_an_ambiguous_file_still_shows_its_cells(save):
    shown = preview(save("time,x\n01/02/2025,1\n"), ImportOptions())
    assert (shown.settled_by, shown.cells, shown.times) == (
        "date_order",
        [["01/02/2025", "1"]],
        [None],
    )


def test_states_and_the_repeated_hour(save):
    text = "time,tag,value\n2025-10-26 02:00,run,ON\n2025-10-26 02:00,run,OFF\n"
    shown = preview(save(text), ImportOptions(zone="Europe/Berlin"))
    assert shown.values == [
        ["2025-10-26T02:00:00+02:00", "run", "ON"],
        ["2025-10-26T02:00:00+01:00", "run", "OFF"],
    ]


def test_only_the_start_of_a_long_file_is_read(save, small_blocks):
    shown = preview(save("time,x\n" + "2025-03-14,1\n" * 5000 + "1,2,3,4\n"), ImportOptions())
    assert (shown.problem, len(shown.cells)) == (None, 20)
    assert "only the start" in shown.notes[-1]
