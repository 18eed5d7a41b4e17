"""`aidememo config`."""

import json
from typing import Annotated, Any

from cyclopts import App, Parameter

from aidememo_store.base import configuring
from aidememo_store.base.location import parse_location, password_notices
from aidememo_store.base.settings import Settings, config_path
from aidememo_store.base.text import quoted
from aidememo_tui.cli.options import DEFAULTS, Options, examples
from aidememo_tui.cli.output import notify, print_json, say

app = App(name="config", help_epilogue="")

Key = Annotated[str, Parameter(help="A dotted key, such as search.default_limit.")]


@app.command(name="list", help_epilogue=examples("config list"))
def list_settings(*, options: Options = DEFAULTS) -> None:
    """Print every setting as JSON, with the defaults filled in."""
    settings = Settings.load()
    print_json(jsonable(configuring.effective(settings)))
    notify(f"{quoted(key)} in {config_path()} is not a setting." for key in settings.unknown_keys())
    notify(f"{fault}." for fault in settings.bad_values())
    notify(_ignored(key, instead) for key, instead in settings.ignored_keys().items())


@app.command(help_epilogue=examples("config get search.default_limit"))
def get(key: Key, /, *, options: Options = DEFAULTS) -> None:
    """Print one setting. The line is empty if it has no value."""
    value = jsonable(configuring.get_value(Settings.load(), key))
    if options.json or not isinstance(value, str | None):
        print_json(value)
    else:
        say(value or "")


@app.command(name="set", help_epilogue=examples("config set store.timezone Asia/Tokyo"))
def set_setting(
    key: Key,
    value: Annotated[str, Parameter(help="Its new value.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Check a value and save it. The file keeps its comments."""
    setting, saved = configuring.set_value(key, value)
    if setting.ignored:
        notify([_ignored(key, setting.help)])
    if setting.key.endswith(".path"):
        notify(password_notices(parse_location(value)))
    options.report(
        {"key": key, "value": saved, "ignored": setting.ignored},
        f"Set {key} = {json.dumps(saved, ensure_ascii=False)}",
    )


@app.command(help_epilogue=examples("config unset default_project"))
def unset(key: Key, /, *, options: Options = DEFAULTS) -> None:
    """Remove a key, so that its default applies."""
    removed = configuring.unset_value(key)
    options.report(
        {"key": key, "removed": removed}, f"Unset {key}" if removed else f"{key} was not set"
    )


def _ignored(key: str, instead: str) -> str:
    return f"{key} is ignored. {instead}."


def jsonable(value: object) -> Any:
    """Turn the dates and paths in a value into text, for JSON."""
    return json.loads(json.dumps(value, default=str))
