"""Whole questions, from file to sentence, against values that pandas computed."""

from benchmarks.questions.build import build
from tagtalk.chat.evaluation import evaluate, read_cases


def check(cases, least_right):
    scores = list(evaluate(cases, "none"))
    assert [(s.case.turns, s.answer.text) for s in scores if s.verdict == "wrong"] == []
    left = [score.case.turns for score in scores if score.verdict != "right"]
    assert len(left) <= (1 - least_right) * len(cases), left


def test_the_development_questions(tmp_path):
    build(tmp_path, "development")
    check(read_cases(tmp_path / "development.jsonl"), least_right=0.97)


def test_the_questions_on_public_data(sample_data):
    check(read_cases(sample_data / "questions.jsonl"), least_right=0.97)
