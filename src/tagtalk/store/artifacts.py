"""One user's charts, dashboards and reports, as files that open with no server."""

import re
import secrets
from pathlib import Path

from tagtalk.domain.artifact import Artifact, ArtifactKind
from tagtalk.domain.errors import UsageError
from tagtalk.store.database import Store


class Artifacts:
    def __init__(self, store: Store, folder: Path, owner: str) -> None:
        self._store, self._folder, self._owner = store, folder, owner

    def path(self, name: str) -> Path | None:
        path = self._folder / f"{name}.html"
        return path if re.fullmatch("[0-9a-f]{16}", name) and path.is_file() else None

    def save(self, kind: ArtifactKind, title: str, page: str) -> Artifact:
        name = secrets.token_hex(8)
        artifact = Artifact(
            name, kind, title, self._folder / f"{name}.html", f"/api/v1/artifacts/{name}"
        )
        self.rewrite(artifact, page)
        return artifact

    def rewrite(self, artifact: Artifact, page: str) -> None:
        draft = artifact.path.with_suffix(".part")
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            draft.write_text(page, "utf-8")
            draft.replace(artifact.path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise UsageError(
                f"The {artifact.kind} could not be saved in {self._folder} ({error.strerror}). "
                "Free some space, or set TAGTALK_HOME to another folder."
            ) from error

    def remove(self, name: str) -> None:
        if path := self.path(name):
            path.unlink(missing_ok=True)
