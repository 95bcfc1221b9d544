"""How every chart looks and behaves. The colours suit a light and a dark background alike."""

from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]

# Okabe and Ito's colours, which people with any common colour blindness can tell apart. Their
# blue is lightened, and a grey and a mustard replace black and yellow, to show on both backgrounds.
PALETTE = ("#1480C8", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8C8C8C", "#A89A00")
RISING, FALLING, ALERT = PALETTE[0], PALETTE[5], PALETTE[5]
COLOUR_SCALE = "Viridis"
FONT = 'system-ui, "Apple SD Gothic Neo", "Malgun Gothic", "Noto Sans CJK KR", sans-serif'
NUMBER_FORMAT = ",.7~g"
_GREY = "#8792A2"
CLEAR = "rgba(0,0,0,0)"
# The line that follows the pointer. A negative width drops the halo that Plotly draws around it.
CURSOR = {"spikecolor": _GREY, "spikethickness": -1}

# Plotly's own words, for the languages in which it ships none.
_PLOTLY_WORDS = {
    "ko": {
        "Download plot as a PNG": "PNG로 저장",
        "Zoom": "영역 확대",
        "Pan": "이동",
        "Zoom in": "확대",
        "Zoom out": "축소",
        "Reset axes": "처음으로",
        "open:": "시가:",
        "high:": "고가:",
        "low:": "저가:",
        "close:": "종가:",
    }
}


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def axis(title: str) -> Json:
    return {
        "title": {"text": title, "standoff": 10, "font": {"size": 12}},
        "automargin": True,
        "gridcolor": translucent(_GREY, 0.2),
        "linecolor": translucent(_GREY, 0.5),
        "zeroline": False,
        "exponentformat": "SI",
        "minexponent": 6,
        "separatethousands": True,
        "hoverformat": NUMBER_FORMAT,
        "ticklabelstandoff": 4,
    }


def layout(title: str) -> Json:
    """Whoever draws the figure may set `font.color` and `paper_bgcolor` to match the page."""
    return {
        "title": {
            "text": title,
            "font": {"size": 14, "weight": 600},
            "x": 0,
            "xref": "container",
            "y": 1,
            "yanchor": "top",
            "pad": {"l": 14, "t": 16},
        },
        "font": {"family": FONT, "size": 12},
        "plot_bgcolor": CLEAR,
        "margin": {"l": 48, "r": 24, "t": 52, "b": 40},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 0,
            "yref": "container",
            "yanchor": "bottom",
            "bgcolor": CLEAR,
            "traceorder": "normal",
        },
        "hoverlabel": {
            "bgcolor": "#1F2733",
            "bordercolor": "#4A5568",
            "font": {"family": FONT, "color": "#FFFFFF"},
            "namelength": -1,
        },
        "modebar": {"bgcolor": CLEAR, "color": _GREY, "activecolor": PALETTE[0]},
        "barcornerradius": 2,
    }


def config(language: str) -> Json:
    return {
        "responsive": True,
        "displaylogo": False,
        "showTips": False,
        "typesetMath": False,  # a name between dollar signs is not a formula
        # Naming the buttons keeps out Plotly's "Share", which would upload the data.
        "modeBarButtons": [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d", "toImage"]],
        "toImageButtonOptions": {"filename": "chart", "scale": 2},
        "locale": language,
        "locales": {language: {"dictionary": _PLOTLY_WORDS.get(language, {})}},
    }
