"""A plan's steps, and what came of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aidememo_store.base.caller import Caller
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.progress import Progress

if TYPE_CHECKING:
    from aidememo_store.store import Store

THIS_REPOSITORY = "This repository"


class SetupPlace(NamedTuple):
    """The memory that is being set up, and the folder in which that was asked for."""

    store: "Store"
    caller: Caller
    directory: Path
    store_named: bool = False


@dataclass
class SetupOutcome:
    done: dict[str, list[str]] = field(default_factory=dict)
    """For each subject, what was done."""
    learned: ImportReport = field(default_factory=ImportReport)
    advice: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        """The steps that failed, and the files that were refused."""
        return [*self.failures, *(": ".join(one) for one in self.learned.problems)]


class SetupStep(NamedTuple):
    subject: str
    """An agent, or the repository."""
    what: str
    run: Callable[[SetupOutcome, Progress], str]
    """Does it, and says what it did; "" if there was nothing to do."""
    is_new: bool = True
    """False if it only catches up with what the person has agreed to before."""


@dataclass
class SetupPlan:
    steps: list[SetupStep] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @property
    def to_agree(self) -> dict[str, list[str]]:
        """For each subject, what needs the person's consent."""
        grouped: dict[str, list[str]] = {}
        for step in self.steps:
            if step.is_new:
                grouped.setdefault(step.subject, []).append(step.what)
        return grouped
