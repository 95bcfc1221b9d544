"""Who may use a workspace."""

from tagtalk.chat.manuals import shelf_of
from tagtalk.chat.workspace import Workspace
from tagtalk.store.accounts import Accounts, spelled
from tagtalk.store.credentials import SESSION_SECONDS, Credentials

__all__ = ["SESSION_SECONDS", "Access", "spelled"]


class Access:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.accounts = Accounts(workspace.store, workspace.home)
        self.credentials = Credentials(workspace.store)

    def remove_user(self, name: str) -> str | None:
        """As `Accounts.remove`, and their manuals too, which are not in the store."""
        shelf = shelf_of(self._workspace.desk(self.accounts.user(name).name))
        if heir := self.accounts.remove(name):
            shelf.remove_own()
        return heir
