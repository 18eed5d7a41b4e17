"""What the SDK's `search` takes as `where`."""

from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import CURRENT, FactFilter

__all__ = ["CURRENT", "FactFilter", "FactType"]
