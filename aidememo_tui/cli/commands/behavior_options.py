"""What the `behavior` commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from aidememo_store.base.caller import Caller
from aidememo_store.repo.workspaces.values import Where
from aidememo_tui.cli.options import Options

if TYPE_CHECKING:
    from aidememo_store.repo.behavior.service import BehaviorMaps

EntryId = Annotated[str, Parameter(name="id", help="AREA/NAME, such as cart/total.")]
Repo = Annotated[str | None, Parameter(metavar="KEY", help="Default: this directory's repository.")]
Layer = Annotated[str | None, Parameter(help="Default: the branch that is checked out.")]
Branch = Annotated[str, Parameter(help="The branch whose overlay it is.")]
File = Annotated[Path | None, Parameter(alias="-f", help="The entry. Default: standard input.")]
Force = Annotated[bool, Parameter(help="Even if the entry has changed since you read it.")]
Offline = Annotated[bool, Parameter(help="Do not ask gh about pull requests.")]


@contextmanager
def opened(options: Options, repo: str | None) -> Iterator[tuple["BehaviorMaps", Caller, Where]]:
    with options.connect() as memory:
        yield memory.store.repo.behavior, memory.caller, Where(memory.directory, repo)
