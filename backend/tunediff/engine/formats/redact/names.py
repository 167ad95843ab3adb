"""Which names hold a secret."""

import re
from functools import lru_cache

_PARTS = re.compile(
    "password|passwd|passphrase|secret|token|credential|authorization|apikey|accesskey|privatekey"
    "|signingkey|encryptionkey|licensekey|accountkey|storepass|keypass|requirepass|masterauth"
    "|sshpass|masterkey|appkey|keyprivate|dbpass|dbpwd|rootpass|adminpass|passcode|userinfo"
    "|sessionid|phpsessid"
)
_ENDINGS = re.compile(
    "pass|pwd|pw|keys?|auth|salt|pepper|pin|psk|sig|signature|cookie|dsn|creds|jwt|hmac"
)
# These describe a secret, or tune something that is named after one.
_HARMLESS_ENDINGS = re.compile(
    "file|path|dir|location|uri|url|endpoint|enabled|type|size|length|timeout|seconds|ms|ttl"
    "|lifetime|max|min|count|connections|requests|threads|spare|idle|port"
)
_WORD = re.compile("[A-Z]++[a-z]*+|[a-z]++")
_HARMLESS = re.compile(r"(?i:|true|false|on|off|yes|no|null|\((?:self)?\)|\$\{[\w.-]++:?\})")
_LONGEST_NAME = 500


def is_secret_name(name: str) -> bool:
    return _is_secret_name(name[-_LONGEST_NAME:])


@lru_cache(maxsize=4096)
def _is_secret_name(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    if not words or _HARMLESS_ENDINGS.fullmatch(words[-1]):
        return False
    return bool(_ENDINGS.fullmatch(words[-1]) or _PARTS.search("".join(words)))


def is_harmless(value: str) -> bool:
    """Whether it is a switch, or only refers to a secret."""
    return bool(_HARMLESS.fullmatch(value.strip(" \t\"'")))
