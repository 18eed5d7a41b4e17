"""Why a fact may no longer hold. These marks are derived as it is read, and retire nothing."""

from enum import StrEnum
from typing import NamedTuple

from aidememo_store.base.ids import short_id
from aidememo_store.base.text import one_line


class CodeChange(StrEnum):
    GONE = "gone"
    MOVED = "moved"
    CHANGED = "changed"
    UNMERGED = "unmerged"


class Stale(NamedTuple):
    """What has happened to one thing that a fact cites, or to its branch."""

    state: CodeChange
    path: str | None
    symbol: str | None = None
    to: str | None = None
    branch: str | None = None
    is_branch_open: bool = False
    commit: str | None = None
    """The latest that touched the path."""
    is_silent: bool = False
    """A move of a symbol whose file the fact does not name. It only guides the `file` filter."""
    replaced: str | None = None
    """The text that an unmerged fact superseded, which may still hold here."""
    blobs: tuple[str, str] = ("", "")
    """The file as the fact knew it, and as it is now."""

    @property
    def is_absent(self) -> bool:
        """Whether the code that the fact speaks of is not in this checkout at all."""
        return self.state in (CodeChange.GONE, CodeChange.UNMERGED)

    @property
    def words(self) -> str:
        if self.state is CodeChange.UNMERGED:
            was = self.replaced and f'; it replaced "{one_line(self.replaced, 120)}"'
            return one_line(f"written on {self.branch}, which is unmerged{was or ''}")
        what = f"{self.symbol} in {self.path}" if self.symbol else self.path
        happened = {"gone": "is gone", "moved": f"moved to {self.to}", "changed": "has changed"}
        return one_line(f"{what} {happened[self.state]}")

    def as_json(self) -> dict[str, str | None]:
        given = {"symbol": self.symbol, "to": self.to, "branch": self.branch}
        given["replaced"] = self.replaced
        return {"path": self.path, "state": self.state.value} | {
            k: v for k, v in given.items() if v
        }


class NewerValue(NamedTuple):
    """A newer current fact, which gives another value for the same subject."""

    num: int
    id: str
    content: str
    time: int

    @property
    def words(self) -> str:
        return f"the newer …{short_id(self.id)} differs"
