"""Which git addresses and tags are accepted. Nothing that git or ssh could take for an option is."""

from __future__ import annotations

import re

from rondel.base.diagnostics import Fault

TRANSPORTS = ("https", "http", "ssh", "git", "file")

_USER = r"(?:\w[\w.+-]*@)?"
_HOST = r"(?:\w[\w.-]*|\[[0-9a-fA-F:]+\])"
_URL = re.compile(rf"(?:https?|ssh|git)://{_USER}{_HOST}(?::\d+)?/[^\s-]\S*")
# One letter before the colon is a Windows drive.
_SCP = re.compile(rf"{_USER}\w[\w.-]+:(?!//)[\w~/.][^\s:]*")
_LOCAL = re.compile(r"(?:file://)?(?!-|[/\\]{2})(?:/?[A-Za-z]:[/\\])?[^:\x00-\x1f]+")
_TAG = re.compile(r"\w[\w.+/-]{0,199}")


def is_remote(address: str) -> bool:
    return bool(_URL.fullmatch(address) or _SCP.fullmatch(address))


def check_address(address: str) -> None:
    if re.match(r"\w+://[^/]*:[^/]*@", address):
        message = "This git address holds a password, which everyone you share the pack with would see."
        raise Fault("git", message, "Leave it out, and let git ask for it.")
    if not (is_remote(address) or _LOCAL.fullmatch(address)):
        hint = "Give one like https://example.org/pack.git or git@example.org:pack.git, or a folder."
        raise Fault("unsafe-pack", f"{address!r} is not a git address that Rondel accepts.", hint)


def is_tag(tag: str) -> bool:
    return bool(_TAG.fullmatch(tag)) and ".." not in tag


def check_tag(tag: str) -> None:
    if not is_tag(tag):
        raise Fault("unsafe-pack", f"{tag!r} cannot be a git tag.", "A tag looks like v1.0.0.")
