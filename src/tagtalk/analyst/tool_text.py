"""What a model is shown of a finding. It is bounded, and says what it leaves out."""

from tagtalk.analyst import citing
from tagtalk.analyst.turn import Finding, References
from tagtalk.domain.result import DataTable
from tagtalk.wording import Voice

MOST_ROWS = 40
MOST_TABLE_CHARACTERS = 3000
_NARROW_IT = {
    "tags": "Use find_tags to search the rest.",
    "sql": "Filter or aggregate to see the rest.",
}


def for_a_model(finding: Finding, references: References) -> str:
    result, voice = finding.result, finding.voice
    words = citing.said(result, voice).rewritten(
        lambda fact, text: f"{{{references.name(fact)}={text}}}"
    )
    parts = [
        words.replace("**", ""),
        *map(voice.plain, (*finding.adjustments, *result.assumptions)),
    ]
    if result.charts:
        parts.append(f"(The user is shown a {result.charts[0].kind} below your answer.)")
    for table in result.tables:
        rows = rows_shown(table, voice)
        lines = [" | ".join(map(voice.plain, table.columns)), *rows]
        if table.truncated or len(rows) < len(table.rows):
            total = "" if table.truncated else f" of {len(table.rows):,}"
            remedy = _NARROW_IT.get(table.kind, "Narrow the request, or use top or bottom.")
            lines.append(f"(CUT: the first {len(rows)}{total} rows; that is no total. {remedy})")
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def rows_shown(table: DataTable, voice: Voice) -> list[str]:
    rows: list[str] = []
    room = MOST_TABLE_CHARACTERS
    for row in table.rows[:MOST_ROWS]:
        line = " | ".join(map(voice.plain, row))
        if (room := room - len(line)) < 0:
            break
        rows.append(line)
    return rows
