"""Both languages can say everything, and the user's text stays text."""

import html
import re
import string
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.domain.result import Fact, Message, Moment
from tagtalk.domain.times import DAY, Span
from tagtalk.render.markup import markdown_to_html
from tagtalk.wording import Voice, figures, korean
from tagtalk.wording.voice import templates

EN, KO = (Voice(language, ZoneInfo("UTC")) for language in ("en", "ko"))


def fields(language):
    """By key. The forms of a plural share one, and may leave out the count that picks them."""
    found = {}
    for key, template in templates(language).items():
        names = {name for _, name, _, _ in string.Formatter().parse(template) if name}
        is_plural = key.endswith((".one", ".other")) and key.rpartition(".")[
            0
        ] + ".other" in templates(language)
        if not key.startswith("form."):
            found.setdefault(key.rpartition(".")[0] if is_plural else key, set()).update(
                names - {"count"}
            )
    return found


def test_both_languages_have_the_same_keys_and_fields():
    english, korean_ = fields("en"), fields("ko")
    assert english.keys() == korean_.keys()
    differing = {key for key in english if english[key] != korean_[key]}
    assert differing <= {"forecast.bucketed"}  # Korean names the step again; English does not


@pytest.mark.parametrize("language", ["en", "ko"])
def test_each_grammatical_form_is_of_a_message(language):
    forms = {key.split(".", 2)[2] for key in templates(language) if key.startswith("form.")}
    assert forms - {"other"} <= fields(language).keys()


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*"\\`*_|[]()<>&#;:!~-+.1 a@/=가", "amp", "http:"]), min_size=1).map(
        "".join
    )
)
def test_a_name_is_shown_as_it_is_spelt(name):
    for voice in (EN, KO):
        message = Message("stat.samples", subject=f"{name}x", count=3, scope=[])
        shown = re.sub("</?(p|strong)>", "", markdown_to_html(voice.markdown(message)))
        assert html.unescape(shown).strip() == voice.plain(message)


def test_bold_closes_before_a_korean_ending():
    value = Message("stat.value", value=Fact(5, "mean", "%"))
    text = KO.markdown(Message("stat.single", figure="습도", scope=[], value=value))
    assert markdown_to_html(text).strip() == "<p>습도는 <strong>5%</strong> 입니다.</p>"


@pytest.mark.parametrize(
    ("scope", "said"),
    [
        ([Message("scope.all")], "The flow is 1."),
        ([Span(0, DAY)], "The flow on 1970-01-01 is 1."),
        ([Span(0, 31 * DAY), Message("scope.weekends")], "The flow in 1970-01 on weekends is 1."),
        ([Span(0, 2 * DAY)], "The flow from 1970-01-01 to 1970-01-02 is 1."),
    ],
)
def test_a_period_is_said_with_its_preposition(scope, said):
    assert EN.plain(Message("stat.single", figure="flow", scope=scope, value=1)) == said


def test_a_capital_is_never_put_on_the_users_text():
    assert EN.plain(Message("list.heading", figure="pH", scope=[])) == "pH:"
    assert (
        EN.plain(Message("list.heading", figure=Message("statistic.mean"), scope=[])) == "Average:"
    )


@pytest.mark.parametrize(
    "said",
    ["압력은", "온도는", "온도(℃)는", "WTG01은", "WTG02는", "station은", "OT는", "unit은(는)"],
)
def test_korean_particles(said):
    assert korean.with_particle(re.sub(r"[은는](\(는\))?$", "", said), "은") == said


@given(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300))
def test_a_number_keeps_four_digits(value):
    assert float(figures.number(value).replace(",", "")) == pytest.approx(value, rel=5.1e-4)


def test_a_time_that_the_clock_showed_twice_names_its_offset():
    berlin, change = Voice("en", ZoneInfo("Europe/Berlin")), 1_698_541_200 * 10**9
    said = [berlin.plain(Moment(change + minutes * 60 * 10**9)) for minutes in (-30, 30)]
    assert said == ["2023-10-29 02:30 CEST", "2023-10-29 02:30 CET"]
