"""How what a user types in a search box is compared."""

import unicodedata


def folded(text: str) -> str:
    # A Mac spells Korean file names in separate letters, and keyboards type whole syllables.
    return unicodedata.normalize("NFKC", text).casefold()
