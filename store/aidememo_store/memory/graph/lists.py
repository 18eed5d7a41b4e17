"""An entity's tags and a relation's evidence, as their columns hold them."""

import json
from collections.abc import Iterable


def packed(texts: Iterable[str]) -> str | None:
    distinct = list(dict.fromkeys(texts))
    return json.dumps(distinct, ensure_ascii=False) if distinct else None


def unpacked(column: str | None) -> list[str]:
    return json.loads(column) if column else []
