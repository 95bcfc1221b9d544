"""A forecast as a page on which the reader picks the tag and the model."""

from dataclasses import replace

from tagtalk.domain.forecast import ForecastChart, ModelView, TagView
from tagtalk.domain.result import Message
from tagtalk.render import charts
from tagtalk.render.look import Json
from tagtalk.render.templating import fill
from tagtalk.wording import Voice

_WORDS = (
    "column.tag",
    "column.model",
    "column.backtest_error",
    "column.against_naive",
    "column.weight",
    "forecast.page.leaderboard",
    "forecast.page.explanation",
    "forecast.page.quoted",
    "forecast.page.notes",
)


def page(chart: ForecastChart, voice: Voice) -> str:
    """One HTML file that opens with no server and no network."""
    return fill(
        "forecast.html",
        title=voice.plain(Message("forecast.title", subject=[tag.name for tag in chart.tags])),
        language=voice.language,
        words={key.rpartition(".")[2]: voice.plain(Message(key)) for key in _WORDS},
        tags=[_tag(tag, voice) for tag in chart.tags],
        plotly=charts.plotly_js().read_text(encoding="utf-8"),
    )


def _tag(tag: TagView, voice: Voice) -> Json:
    figures = [
        charts.figure(replace(tag.frame, traces=[*tag.frame.traces, *model.traces]), voice)
        for model in tag.models
    ]
    shared = len(tag.frame.traces)  # the history is stored once, not once for each model
    return {
        "name": voice.plain(tag.name),
        "figure": figures[0] | {"data": figures[0]["data"][:shared]},
        "models": [
            _row(model, voice) | {"data": figure["data"][shared:]}
            for model, figure in zip(tag.models, figures, strict=True)
        ],
        "chosen": tag.chosen,
        "notes": [voice.plain(note) for note in tag.notes],
    }


def _row(model: ModelView, voice: Voice) -> Json:
    return {
        "name": voice.plain(model.name),
        "error": voice.plain(model.error),
        "ratio": "" if model.ratio is None else f"{model.ratio:.2f}",
        "weight": f"{model.weight:.0%}" if model.weight else "",
    }
