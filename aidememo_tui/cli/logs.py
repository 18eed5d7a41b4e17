"""A server's log. It goes to stderr, because stdout may be the protocol."""

import logging

from aidememo_store.base.settings import environment

_LEVELS = logging.getLevelNamesMapping() | {"TRACE": logging.DEBUG, "OFF": logging.CRITICAL + 1}


def start_logging() -> None:
    # AideMemo's configurations may hold a filter such as `aidememo=debug`.
    name = (environment("LOG") or "").rpartition("=")[2].upper()
    logging.basicConfig(
        level=_LEVELS.get(name, logging.WARNING),
        format="%(asctime)s %(levelname)s %(name)s: %(message)s",
    )
