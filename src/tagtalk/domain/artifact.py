"""Something that was made for the user to keep."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

ArtifactKind = Literal["chart", "forecast", "dashboard", "report"]


@dataclass(frozen=True)
class Artifact:
    id: str
    kind: ArtifactKind
    title: str
    path: Path  # an HTML file that opens with no server
    url: str  # where the server shows it: that file, or a dashboard's live page


@dataclass(frozen=True)
class ListedArtifact:
    id: str
    kind: ArtifactKind
    title: str
    owner: str
    shared: bool  # with every user of the server
    made: datetime
