"""Generated data, and runs on it: a question, a model's calls, and the truth by numpy."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from tagtalk.agent import Call

TIMES = [datetime(2024, 3, 1) + timedelta(hours=n) for n in range(61 * 24)]
MARCH, APRIL = slice(0, 31 * 24), slice(31 * 24, None)
NAMES = {
    "en": {
        "P": "discharge_pressure", "F": "flow_rate", "T": "motor_temperature", "E": "energy_used",
        "O": "output", "L": "line", "A": "Alpha", "B": "Bravo", "C": "Charlie",
    },
    "ko": {
        "P": "토출압력", "F": "유량", "T": "모터온도", "E": "전력량",
        "O": "생산량", "L": "공장", "A": "울산", "B": "창원", "C": "구미",
    },
}  # fmt: skip
UNITS = {"P": "bar", "F": "m³/h", "T": "°C", "E": "kWh"}


def _signals() -> dict[str, np.ndarray]:
    random, hours = np.random.default_rng(5), np.arange(len(TIMES))
    wave = np.sin(2 * np.pi * hours / 24)
    noise = random.normal(size=(7, len(hours)))
    flow = 118 + 14 * wave + 4 * noise[0] + 29 * (hours >= APRIL.start)
    pressure = 6.4 + 0.4 * noise[1] + 0.02 * (flow - 130)
    pressure[18 * 24 : 19 * 24] -= 2.3  # Tuesday, March 19
    temperature = 64 + 5 * wave + 1.5 * noise[2]
    for start, length, rise in ((153, 3, 27), (369, 7, 33), (610, 4, 25)):
        temperature[start : start + length] += rise
    energy = 470 + 90 * np.repeat(random.normal(size=61), 24) + 20 * noise[3]
    lines = {
        name: level + 6 * noise[n]
        for name, level, n in zip("ABC", (52, 71, 38), (4, 5, 6), strict=True)
    }
    every = {"P": pressure, "F": flow, "T": temperature, "E": energy, **lines}
    return {name: values.round(2) for name, values in every.items()}


DATA = _signals()


def write_files(folder: Path, language: str) -> list[Path]:
    names = NAMES[language]
    plant = [",".join(["time", *(f"{names[key]} ({unit})" for key, unit in UNITS.items())])]
    plant += [",".join([str(t), *(str(DATA[k][n]) for k in UNITS)]) for n, t in enumerate(TIMES)]
    lines = [f"time,{names['L']},{names['O']}"]
    lines += [f"{t},{names[k]},{DATA[k][n]}" for k in "ABC" for n, t in enumerate(TIMES)]
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in (("plant", plant), ("works", lines)):
        (folder / f"{name}.csv").write_text("\n".join(rows), "utf-8")
    return [folder / "plant.csv", folder / "works.csv"]


@dataclass(frozen=True)
class Scene:
    """`swaps` are lies made of true parts: by kind, pairs of a placeholder and its stand-in."""

    questions: dict[str, str]
    calls: list[Call]
    truth: dict[str, object] = field(default_factory=dict)
    swaps: dict[str, list[tuple[str, str]]] = field(default_factory=dict)


def _between(start: str, end: str) -> dict[str, str]:
    return {"start": f"2024-{start}", "end": f"2024-{end}"}


def scenes(language: str) -> dict[str, Scene]:
    """With tags named in this language."""
    n = NAMES[language]
    march, april = _between("03-01", "04-01"), _between("04-01", "05-01")
    p, f, t, e = (DATA[key] for key in "PFTE")

    def ask(english: str, korean: str) -> dict[str, str]:
        return {"en": english.format(**n), "ko": korean.format(**n)}

    def analyse(tags: str, *periods: dict[str, str], **rest: object) -> Call:
        return Call("analyse", {"tags": [n[k] for k in tags], "periods": list(periods), **rest})

    days = e[APRIL].reshape(30, 24).sum(axis=1)
    best = np.argsort(-days)[:3]
    hot = t[MARCH] > 80
    a, b = f[MARCH].mean(), f[APRIL].mean()
    monday, tuesday = slice(17 * 24, 18 * 24), slice(18 * 24, 19 * 24)
    limit = np.sort(f)[-1201]
    flow = f'"{n["F"]} ({UNITS["F"]})"'
    months = {"mar": TIMES[0], "apr": TIMES[-1]}
    return {
        "average": Scene(
            ask("What was the average {P} in March?", "3월 {P} 평균은?"),
            [analyse("P", march, stats=["mean"])],
            {"mean": p[MARCH].mean(), "n": 744, **months},
            {"tag": [("P", "F"), ("p", "t")], "statistic": [("average", "maximum")],
             "date": [("mar", "apr")], "unit": [("bar", "psi")]},
        ),
        "summary": Scene(
            ask("Average, minimum and maximum of {P} and {F} in March",
                "3월 {P}, {F} 평균, 최소, 최대"),
            [analyse("PF", march, stats=["mean", "min", "max"])],
            {f"{key}{name}": getattr(values[MARCH], name)() for key, values in (("p", p), ("f", f))
             for name in ("mean", "min", "max")} | months,
            {"tag": [("P", "F"), ("F", "T"), ("p", "f"), ("f", "p")],
             "statistic": [("pmean", "pmax"), ("pmin", "pmean"),
                           ("fmax", "fmean"), ("fmean", "fmin")]},
        ),
        "peak": Scene(
            ask("Highest {T} in March, and when?", "3월 {T} 최댓값과 그 시각은?"),
            [analyse("T", march, stats=["max", "mean"])],
            {"max": t[MARCH].max(), "mean": t[MARCH].mean(),
             "at": TIMES[t[MARCH].argmax()], **months},
            {"tag": [("T", "P"), ("t", "f")], "statistic": [("max", "mean"), ("mean", "max")]},
        ),
        "compare": Scene(
            ask("Compare the average {F} in March and April", "3월과 4월 {F} 평균 비교"),
            [analyse("F", march, april, stats=["mean"])],
            {"a": a, "b": b, "diff": b - a, "up": 100 * (b - a) / a, "down": 100 * (b - a) / b,
             **months},
            {"comparison": [("higher", "lower"), ("lower", "higher"), ("rose", "fell"),
                            ("increase", "decrease"), ("up", "down"), ("down", "up")],
             "date": [("a", "b"), ("b", "a")], "tag": [("F", "P"), ("f", "p")]},
        ),
        "days": Scene(
            ask("Top 3 days by total {E} in April", "4월 {E} 합계가 가장 큰 3일"),
            [analyse("E", april, stats=["sum"], by=["day"], top=3)],
            {f"v{k}": days[day] for k, day in enumerate(best, 1)}
            | {f"d{k}": datetime(2024, 4, int(day) + 1) for k, day in enumerate(best, 1)} | months,
            {"date": [("d1", "d2"), ("v2", "v3")], "comparison": [("highest", "lowest")]},
        ),
        "total": Scene(
            ask("Total {E} in March", "3월 {E} 합계"),
            [analyse("E", march, stats=["sum"])],
            {"sum": e[MARCH].sum(), "mwh": e[MARCH].sum() / 1000, "n": 744, **months},
            {"date": [("mar", "apr")], "unit": [("kWh", "MWh")], "tag": [("E", "F")]},
        ),
        "excursions": Scene(
            ask("How often was {T} above 80 in March?", "3월에 {T} 80 넘은 횟수는?"),
            [analyse("T", march, op="runs", run="cond", conditions=[{"op": ">", "value": 80}])],
            {"events": int((np.diff(hot.astype(int)) == 1).sum()), "hours": int(hot.sum()),
             "longest": 7, "since": TIMES[369], "share": 100 * hot.mean(), **months},
            {"statistic": [("events", "hours"), ("longest", "hours"), ("hours", "longest")],
             "tag": [("T", "P"), ("t", "p")]},
        ),
        "lines": Scene(
            ask("Average {O} by {L}", "{L}별 {O} 평균"),
            [analyse("O", stats=["mean"], by=["label"], by_label=n["L"])],
            {key.lower(): DATA[key].mean() for key in "ABC"},
            {"tag": [("a", "b"), ("B", "C"), ("c", "a")],
             "comparison": [("higher", "lower"), ("lower", "higher"), ("highest", "lowest"),
                            ("lowest", "highest")]},
        ),
        "correlation": Scene(
            ask("Correlation between {P} and {F}", "{P}, {F} 상관계수"),
            [analyse("PF", op="corr")],
            {"r": np.corrcoef(p, f)[0, 1], "n": len(p)},
            {"comparison": [("positive", "negative")], "tag": [("r", "minus_r")]},
        ),
        "why": Scene(
            ask("Why did {P} drop on March 19?", "3월 19일에 {P} 왜 떨어졌어?"),
            [analyse("PF", _between("03-18", "03-19"), _between("03-19", "03-20"), stats=["mean"]),
             analyse("P", _between("03-19", "03-20"), stats=["min"])],
            {"before": p[monday].mean(), "during": p[tuesday].mean(), "min": p[tuesday].min(),
             "drop": p[monday].mean() - p[tuesday].mean(), "fbefore": f[monday].mean(),
             "fduring": f[tuesday].mean(), "mon": TIMES[monday.start], "tue": TIMES[tuesday.start],
             "at": TIMES[tuesday.start + p[tuesday].argmin()]},
            {"comparison": [("fell", "rose"), ("lower", "higher")], "date": [("during", "before")],
             "statistic": [("min", "during")], "tag": [("f", "t")]},
        ),
        "preview": Scene(
            ask(f"List the {{F}} samples above {limit}", f"{{F}} {limit} 초과 샘플 목록"),
            [Call("sql", {"query": f"SELECT time, {flow} FROM plant WHERE {flow} > {limit}"})],
            {"total": int((f > limit).sum()), "limit": str(limit), "shown": "40", "cap": "1,000"},
            {"preview as total": [("total", "shown"), ("total", "cap")]},
        ),
        "chart": Scene(
            ask("Plot {F} in April", "4월 {F} 그래프 그려줘"),
            [analyse("F", april, view="line")],
            {name: getattr(f[APRIL], name)() for name in ("mean", "min", "max")} | months,
            {"statistic": [("mean", "max")], "date": [("apr", "mar")]},
        ),
        "report": Scene(
            ask("Write a report on {F} for April", "4월 {F} 보고서 작성해줘"),
            [Call("report", {"tags": [n["F"]], "periods": [april]})],
            {name: getattr(f[APRIL], name)() for name in ("mean", "min", "max")} | months
            | {"a": a, "up": 100 * (b - a) / a},
            {"statistic": [("mean", "max"), ("max", "mean"), ("min", "mean")], "tag": [("F", "P")],
             "comparison": [("higher", "lower"), ("rose", "fell")]},
        ),
        "dashboard": Scene(
            ask("Make a dashboard of {P} and {F}", "{P}, {F} 대시보드 만들어줘"),
            [Call("dashboard", {"about": {"tags": [n["P"], n["F"]]}})],
            {"pmean": p.mean(), "fmean": f.mean()},
            {"tag": [("pmean", "fmean"), ("fmean", "pmean")]},
        ),
        "greeting": Scene(ask("Hello!", "안녕하세요"), []),
    }  # fmt: skip
