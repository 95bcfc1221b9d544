"""Passwords as Argon2id hashes, at the strength that argon2-cffi recommends."""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

from tagtalk.domain.errors import UsageError

if TYPE_CHECKING:
    from argon2 import PasswordHasher

SHORTEST, LONGEST = 8, 256


def hashed(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise UsageError(
            f"A password has {SHORTEST} to {LONGEST} characters, and this one has "
            f"{len(password):,}. A few unrelated words make a good one."
        )
    return _hasher().hash(_bytes(password))


def matches(password: str, stored: str | None) -> bool:
    """It takes as long with no stored hash, so that the time does not tell who has an account."""
    from argon2.exceptions import InvalidHashError, VerificationError

    if stored is None:
        _hasher().hash(_bytes(password))
        return False
    try:
        return _hasher().verify(stored, _bytes(password))
    except (VerificationError, InvalidHashError):
        return False


def _bytes(password: str) -> bytes:
    # Keyboards differ in how they spell a Korean syllable or an accent.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")


@cache
def _hasher() -> "PasswordHasher":
    from argon2 import PasswordHasher

    return PasswordHasher()
