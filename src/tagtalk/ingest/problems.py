"""The limits of an import, and the ways in which it says that something is wrong."""

from collections.abc import Iterable, Sequence
from itertools import islice

from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.plurals import counted as counted

MOST_COLUMNS = 5_000
MOST_LINE_CHARACTERS = 4 * 2**20
MOST_UNPACKED_BYTES = 64 * 2**30
MOST_PACKING_RATIO = 500  # logs of constant values pack about 50 to 1, and bombs 1,000 to 1
MOST_DOCUMENT_BYTES = 256 * 2**20  # a JSON document is held in memory whole
MOST_WORKBOOK_BYTES = 2**30  # so is a sheet; this is its unpacked size
MOST_SHEET_CELLS = 30_000_000
MOST_JSON_DEPTH = 16
MOST_NAMES = 200_000  # tags in a long table
MOST_STATES = 1_000


class Unsettled(UnreadableFile):
    """A problem that the named field of `ImportOptions` settles."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message)
        self.option = option


class LookFurther(Exception):
    """The start of the file was too little to judge it by."""


def quoted(text: str) -> str:
    """A cell as messages show it: short, and on one line."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Sequence[str], most: int = 6) -> str:
    shown: Iterable[str] = islice(items, most)
    return ", ".join(shown) + (f" and {len(items) - most:,} more" if len(items) > most else "")
