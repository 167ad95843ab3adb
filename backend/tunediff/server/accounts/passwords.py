"""Argon2id password hashes."""

from threading import BoundedSemaphore, Lock
from unicodedata import normalize

from pwdlib import PasswordHash

from tunediff.server.platform.errors import InvalidError

MIN_LENGTH, MAX_LENGTH = 12, 256
_hasher = PasswordHash.recommended()
# Each hash takes 64 MiB, so a burst of sign-ins must queue.
_slots = BoundedSemaphore(2)
# zxcvbn keeps each call's personal words in a global.
_estimator = Lock()


def hash_password(password: str) -> str:
    with _slots:
        return _hasher.hash(_canonical(password))


def hash_new_password(password: str, *personal: str) -> str:
    """Refuses one that is short, common, or made from the product's or the user's name."""
    # Its word lists take memory that most processes never need.
    from zxcvbn import zxcvbn

    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise InvalidError(f"The password must have {MIN_LENGTH} to {MAX_LENGTH} characters.")
    with _estimator:
        score = zxcvbn(password[:64], user_inputs=["tunediff", *personal])["score"]
    if score < 2:
        raise InvalidError("That password is too easy to guess. Try a few unrelated words.")
    return hash_password(password)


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
