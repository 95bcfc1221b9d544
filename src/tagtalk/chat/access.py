"""Who may use a workspace."""

from tagtalk.chat.workspace import Workspace
from tagtalk.store.accounts import Accounts, spelled
from tagtalk.store.credentials import SESSION_SECONDS, Credentials

__all__ = ["SESSION_SECONDS", "Access", "spelled"]


class Access:
    def __init__(self, workspace: Workspace) -> None:
        self.accounts = Accounts(workspace.store, workspace.home)
        self.credentials = Credentials(workspace.store)
