"""Tells SQL that a user pasted from a question, with no parser: most questions are not SQL."""

import re

from tagtalk.domain.catalog import Catalog

_FENCED = re.compile(r"(?is)```(?:sql)?\s*(.*?)```")
_RUN_IT = re.compile(
    r"(?i)(?:please )?(?:run|execute|sql|query)(?: (?:this|the|sql|query))*\s*:?\s+"
)
_RUN_IT_AFTER = re.compile(r"\s*(?:이\s*)?(?:쿼리|SQL)?[를을]?\s*(?:실행|돌려)[가-힣 .]*$")
_COMMENTS = re.compile(r"(?s)(?:\s+|--[^\n]*|/\*.*?\*/|\()*")
_NAME = r'(?:"[^"]+"|[\w.]+)'
# No sentence starts in these ways.
_SURE = re.compile(
    rf"""(?isx) with\s+(?:recursive\s+)?{_NAME}\s*(?:\([^()]*\)\s*)?as\s*\(
    | insert\s+into\s+{_NAME}\s*(?:\(|values\b|select\b) | update\s+{_NAME}\s+set\s+{_NAME}\s*=
    | delete\s+from\s+{_NAME}\s*(?:;|$|where\b)
    | (?:drop|truncate)\s+(?:table|view)\s+{_NAME}\s*(?:;|$)
    | alter\s+table\s+{_NAME}\s+(?:add|drop|rename|alter)\b
    | create\s+(?:or\s+replace\s+)?(?:table|view)\s+{_NAME}\s*(?:\(|as\s+(?:select|from)\b)
    | copy\s.*\s(?:to|from)\s+' | attach\s+' | pragma\s+\w+
    | select\s+[\d'*]\S*\s*(?:;|$|,|as\b|from\b)
    """
)
_SELECT = re.compile(rf"(?is)select\s(.*?)\bfrom\s+({_NAME}|['(])")


def statement_in(question: str, catalog: Catalog) -> str | None:
    text = fenced[1] if (fenced := _FENCED.search(question)) else question
    if lead := _RUN_IT.match(text):
        text = text[lead.end() :]
    text = _RUN_IT_AFTER.sub("", text).strip().strip("`")
    code = text[len(comments[0]) :] if (comments := _COMMENTS.match(text)) else text
    if _SURE.match(code):
        return text
    select = _SELECT.match(code)
    if not select or re.search(r"(?i)^(the|all|me)\s", select[1]):
        return None
    is_table = select[2].strip('"').lower() in map(str.lower, catalog.tables_by_name)
    return text if is_table or code.startswith("SELECT") or re.search(r"\w\(|[*;]", code) else None
