"""Ask time-series data questions in English or Korean, and get figures that code has checked.

with tagtalk.connect(["pump.csv"], tz="Asia/Seoul") as chat:
    print(chat.ask("highest pressure in March, and when?").text)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tagtalk.chat import Answer, Chat, connect
    from tagtalk.domain.errors import TagtalkError
    from tagtalk.domain.imports import ImportOptions

__all__ = ["Answer", "Chat", "ImportOptions", "TagtalkError", "connect"]
_HOMES = {"TagtalkError": "tagtalk.domain.errors", "ImportOptions": "tagtalk.domain.imports"}


def __getattr__(name: str) -> Any:
    # On first use, so that `import tagtalk.agent` does not load the rest of the product.
    if name not in __all__:
        raise AttributeError(f"module 'tagtalk' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "tagtalk.chat")), name)
