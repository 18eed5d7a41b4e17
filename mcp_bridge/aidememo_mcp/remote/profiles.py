"""`~/.aidememo/auth.json`: named profiles, and tokens kept by a server's address."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from aidememo_mcp.tokens import clean_token, read_secret
from aidememo_store.base.documents import load_json
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.files import PRIVATE, replacing
from aidememo_store.base.settings import environment, home
from aidememo_store.base.text import clean_name, quoted
from aidememo_store.base.times import system_clock

_NAME = re.compile(r"[A-Za-z0-9._][A-Za-z0-9._-]{0,63}")


@dataclass(frozen=True, slots=True)
class ServerProfile:
    """A server and a token. One that is kept by its address alone has no name and no project."""

    url: str
    token: str = field(repr=False)
    name: str | None = None
    project_id: str | None = None
    added_at: int | str | None = None


def auth_path() -> Path:
    return home() / "auth.json"


def server_url(url: str) -> str:
    """Check and normalise an address. An error never repeats it, since it may hold a password."""
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_http = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_http = False
    if not is_http or not url.isprintable() or " " in url:
        raise InvalidInput("the server's address must look like https://HOST or http://HOST:PORT")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise InvalidInput("the server's address takes no user, password, query or fragment")
    return parts._replace(netloc=parts.netloc.lower()).geturl()


def saved() -> list[ServerProfile]:
    """The named profiles, then the tokens that are kept by address."""
    document = _read()
    try:
        named = [
            ServerProfile(
                entry["url"], entry["token"], name, entry["project_id"], entry.get("added_at")
            )
            for name, entry in sorted(document["profiles"].items())
        ]
        plain = [
            ServerProfile(url, entry["token"], added_at=entry.get("added_at"))
            for url, entry in sorted(document["remotes"].items())
        ]
        for one in named + plain:
            clean_token(one.token)
            server_url(one.url)
    except (KeyError, TypeError, AttributeError, InvalidInput):
        raise InvalidInput(f"{auth_path()} has a damaged entry; log out of it or fix it") from None
    return named + plain


def load_profile(name: str) -> ServerProfile:
    profiles = {profile.name: profile for profile in saved() if profile.name}
    if name not in profiles:
        known = f"there is {', '.join(profiles)}" if profiles else "add one with 'auth login'"
        raise NotFound(f"no remote profile {quoted(name)}; {known}")
    return profiles[name]


def chosen_profile(name: str | None) -> ServerProfile | None:
    """The named one, else that of AIDEMEMO_REMOTE_PROFILE, else none."""
    name = name or environment("REMOTE_PROFILE")
    return load_profile(name) if name else None


def token_for(url: str) -> str | None:
    """The token that is kept by this address. A profile's is for its project alone."""
    url = server_url(url)
    return next((one.token for one in saved() if not one.name and server_url(one.url) == url), None)


def login(
    url: str, token: str, name: str | None = None, project_id: str | None = None
) -> ServerProfile:
    token, project_id = clean_token(token), clean_name(project_id, "project id")
    if (name is None) != (project_id is None):
        raise InvalidInput("--profile and --project-id go together")
    if name is not None and not _NAME.fullmatch(name):
        raise InvalidInput(
            f"profile {quoted(name)} must be 1-64 letters, digits, . - or _, not led by -"
        )
    if project_id and ("/" in project_id or not project_id.strip(".")):
        raise InvalidInput(f"project id {quoted(project_id)} cannot be one part of an address")
    profile = ServerProfile(server_url(url), token, name, project_id, system_clock()())
    with _editing() as document:
        if name:
            document["profiles"][name] = asdict(profile)
        else:
            document["remotes"][profile.url] = {"token": token, "added_at": profile.added_at}
    return profile


def logout(url_or_name: str) -> bool:
    """Forget a token. Returns whether there was one."""
    by_url = "://" in url_or_name
    table, key = ("remotes", server_url(url_or_name)) if by_url else ("profiles", url_or_name)
    with _editing() as document:
        return document[table].pop(key, None) is not None


def _read() -> dict[str, Any]:
    path = auth_path()
    text = read_secret(path, "file of tokens").strip() if path.exists() else ""
    try:
        document: dict[str, Any] = {"remotes": {}, "profiles": {}} | load_json(text or "{}", path)
        if not isinstance(document["remotes"], dict) or not isinstance(document["profiles"], dict):
            raise TypeError
    except (ValueError, TypeError):
        raise InvalidInput(f"{path} is not a JSON object of remotes and profiles") from None
    return document


@contextmanager
def _editing() -> Iterator[dict[str, Any]]:
    from filelock import FileLock

    path = auth_path()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(f"{path}.lock", mode=PRIVATE):
        document = _read()
        yield document
        with replacing(path, PRIVATE) as file:
            print(json.dumps(document, indent=2), file=file)
