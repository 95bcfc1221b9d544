"""What stands between a provider's model and the user. Guards read the record, and fail closed."""

from tagtalk.analyst.guards.artifacts import chart_omission, made_up_link
from tagtalk.analyst.guards.calls import consecutive_failure, repeated_call
from tagtalk.analyst.guards.claims import false_finding, false_outage, false_work
from tagtalk.analyst.guards.deliverables import (
    dashboard_answer,
    dashboard_early,
    dashboard_omission,
    forecast_label,
    redundant_finalize,
    report_omission,
)
from tagtalk.analyst.guards.evidence import evidence
from tagtalk.analyst.guards.manuals import doc_index_answer
from tagtalk.analyst.guards.scripts import fake_tql_answer, raw_tql, tql_inject
from tagtalk.analyst.guards.slots import unknown_name, unused_slots

CALL_GUARDS = (consecutive_failure, redundant_finalize, dashboard_early, repeated_call)
# Those that mend come first. The evidence guard is last, so it sees the text as it will be shown.
ANSWER_GUARDS = (
    tql_inject,
    fake_tql_answer,
    raw_tql,
    dashboard_omission,
    report_omission,
    made_up_link,
    false_work,
    false_outage,
    unknown_name,
    chart_omission,
    forecast_label,
    doc_index_answer,
    false_finding,
    unused_slots,
    dashboard_answer,
    evidence,
)
