"""Argon2id password hashes."""

from threading import BoundedSemaphore
from unicodedata import normalize

from pwdlib import PasswordHash

_hasher = PasswordHash.recommended()
# Each hash takes 64 MiB, so a burst of sign-ins must queue.
_slots = BoundedSemaphore(2)


def hash_password(password: str) -> str:
    with _slots:
        return _hasher.hash(_canonical(password))


def password_matches(password: str, stored: str | None) -> bool:
    if stored is None:
        # Take as long as for a real user, so that timing does not reveal who has an account.
        hash_password(password)
        return False
    with _slots:
        return _hasher.verify(_canonical(password), stored)


def _canonical(password: str) -> bytes:
    """Keyboards differ in how they compose an accented letter."""
    return normalize("NFKC", password).encode(errors="replace")
