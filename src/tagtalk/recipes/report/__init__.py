"""What goes into each kind of report. Importing this loads numpy, so do so on first use."""

from dataclasses import replace
from importlib import import_module

from tagtalk.analysis.job import Job
from tagtalk.domain.report import Report, ReportRequest
from tagtalk.domain.result import Message
from tagtalk.recipes.report import health, kinds, outlook
from tagtalk.recipes.report.study import Study


def compile_report(wanted: ReportRequest, job: Job) -> Report:
    """`job` is that of the request's scope. Raises CannotAnswer if there is nothing to report."""
    wanted, ahead = outlook.apart(wanted, job)
    chosen = kinds.choose(wanted, job.amended(periods=wanted.periods))
    study = Study(replace(chosen, job=chosen.job.amended(periods=wanted.periods[-1:])), wanted)
    import_module(f"{__name__}.{chosen.kind}").write(study)
    health.add_limits(study)
    health.add_quality(study)
    if wanted.forecast:
        outlook.add_forecast(study, ahead)
    report = study.report
    report.method += [Message("report.method.whole", zone=job.zone.key)]
    report.method = list({repr(line): line for line in report.method}.values())
    return report
