"""An answer as a notebook shows it."""

import base64
import gzip
from pathlib import Path
from typing import Any

from tagtalk.render.markup import markdown_to_html
from tagtalk.render.templating import fill


def answer_html(answer: dict[str, Any]) -> str:
    """`answer` is what `Answer.to_dict()` gives. The output needs no kernel and no network."""
    files = [Path(artifact["path"]) for artifact in answer["artifacts"]]
    return fill(
        "answer.html",
        answer=answer,
        text=markdown_to_html(answer["text"]),
        frames=[_frame(file) for file in files if file.is_file()],
    )


def _frame(file: Path) -> str:
    """Each chart carries all of Plotly, so it is compressed to keep the notebook small."""
    packed = base64.b64encode(gzip.compress(file.read_bytes(), compresslevel=6)).decode()
    return fill("packed.html", packed=packed)
