"""Generators: harmless scripts by the grammar, and heaps of TQL's parts in any order."""

from hypothesis import strategies as st

from tagtalk.render.tql.tokens import quoted

_atoms = st.one_of(
    st.sampled_from(["1", "0.5", "-2", "true", "NULL", "$x", "{a: {b: ')'}}", "`(;`"]),
    st.text(st.sampled_from("a가'\"\\();,#/{ n"), max_size=5).map(quoted),
)
_expressions = st.recursive(
    _atoms,
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, st.sampled_from(["+", "??", "<=", "&&"]), inner),
        st.builds("({})".format, inner),
        st.builds("list({},\n  {})".format, inner, inner),
    ),
    max_leaves=5,
)
statement_lists = st.builds(
    lambda maps, sink: ["SQL(`SELECT time, value FROM demo WHERE name = 'a\\n'`)", *maps, sink],
    st.lists(st.builds("MAPVALUE(0, {})".format, _expressions), max_size=3),
    st.sampled_from(["CSV()", "JSON(tz('UTC'))", "CHART(chartOption({series: []}))"]),
)
scripts = statement_lists.map("\n".join)
fragments = st.lists(
    st.sampled_from(
        [
            *"()'\"`{},;\n\\#“ ",
            *["SQL(", "sql(", "CSV()", "SRC=", "SINK(", "\\n", "//", "SELECT ", "DROP ", "value("],
            *["DATE_TRUNC(", "'hour'", "GROUP BY 1", " AS 값", "1", "SQL(`SELECT ", "`)", "```"],
        ]
    ),
    max_size=14,
).map("".join)
