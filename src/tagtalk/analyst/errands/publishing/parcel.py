"""What is to be published: made and tried before the user is asked, and kept until they agree."""

import re
import unicodedata
from typing import Literal

from pydantic import BaseModel

from tagtalk.render import dsh

FOLDER = "/tagtalk"
What = Literal["chart", "dashboard", "report"]
_EXTENSIONS: dict[What, str] = {"chart": "tql", "dashboard": "dsh", "report": "html"}
_LONGEST_NAME = 60


class Parcel(BaseModel):
    what: What
    server: str  # the connection's name or address
    title: str
    script: str = ""  # of a chart
    board: dsh.Board | None = None
    artifact: str = ""  # of a report

    def stem(self, owner: str, number: int = 1) -> str:
        """Its path with no extension. Each user has a folder."""
        name = _file_name(self.title) or self.what
        folder = f"{FOLDER}/{_file_name(owner) or 'user'}" if owner else FOLDER
        return f"{folder}/{name}" + (f"-{number}" if number > 1 else "")

    def path(self, stem: str) -> str:
        return f"{stem}.{_EXTENSIONS[self.what]}"

    def places(self, stem: str) -> list[str]:
        """What must not exist yet."""
        return [self.path(stem), *[_panels(stem)] * bool(self.board)]

    def files(self, stem: str, page: bytes) -> dict[str, bytes]:
        """The one that is opened comes last, so it never refers to one that is not there."""
        if self.board is None:
            return {self.path(stem): page or self.script.encode()}
        paths = [
            f"{_panels(stem)}/{place:02}.tql" for place in range(1, len(self.board.panels) + 1)
        ]
        scripts = (panel.script.encode() for panel in self.board.panels)
        document = dsh.document(self.board, self.path(stem), paths)
        return dict(zip(paths, scripts, strict=True)) | {self.path(stem): document.encode()}

    def viewer(self, stem: str) -> str:
        """The path at which Neo shows it."""
        return f"/web/ui/view{stem}" if self.board else f"/db/tql{self.path(stem)}"


def _panels(stem: str) -> str:
    return f"{stem}_panels"


def _file_name(title: str) -> str:
    """Only letters and digits, so that no title can name another folder or another kind of file."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", title).lower())
    return "-".join(words)[:_LONGEST_NAME].strip("-")
