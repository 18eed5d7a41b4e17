"""The flags that narrow `fact list`, `search` and `aggregate`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Annotated

from cyclopts import Group, Parameter

from aidememo_mcp.parameters import read_arguments
from aidememo_mcp.tool import Json
from aidememo_store.base.times import parse_duration
from aidememo_store.memory.facts.values import FactFilter


def _check_duration(_: object, text: str | None) -> None:
    if text is not None:
        parse_duration(text, "--last")


Last = Annotated[
    str | None,
    Parameter(help="Such as 12h or 7d.", metavar="DURATION", validator=_check_duration),
]
When = Annotated[str | None, Parameter(metavar="DATE")]


@Parameter(name="*", group=Group("Filters", sort_key=50))
@dataclass(frozen=True, kw_only=True)
class Filters:
    """The filter flags, named as the tools name them."""

    fact_type: Annotated[
        str | None,
        Parameter(name=("--type", "--fact-type", "-t"), metavar="A,B", help="Of these types."),
    ] = None
    entity: Annotated[str | None, Parameter(alias="-e", help="About this entity.")] = None
    tag: Annotated[str | None, Parameter(help="With this tag.")] = None
    file: Annotated[
        str | None, Parameter(metavar="PATH", help="Citing this path, file name or folder.")
    ] = None
    from_actor: Annotated[Sequence[str], Parameter(help="Written by this actor. Repeatable.")] = ()
    kind: Annotated[str | None, Parameter(metavar="A,B", help="Of these kinds.")] = None
    user: Annotated[str | None, Parameter(help="About this user.")] = None
    min_effectiveness: Annotated[
        float | None, Parameter(help="From -1 to 1; 0.3 is proven.", allow_leading_hyphen=True)
    ] = None
    in_session: Annotated[
        str | None, Parameter(name=("--session", "--in-session"), help="In this session.")
    ] = None
    since: Annotated[When, Parameter(help="YYYY-MM-DD, today, yesterday or RFC 3339.")] = None
    until: Annotated[When, Parameter(help="Likewise. A day is included.")] = None
    last: Last = None
    as_of: Annotated[When, Parameter(help="What was current then.")] = None
    min_confidence: Annotated[float | None, Parameter(help="From 0 to 1.")] = None
    include_archive: Annotated[bool, Parameter(help="Archived facts too.")] = False
    current_only: Annotated[
        bool | None,
        Parameter(negative="--include-superseded", help="Leave out superseded facts, or not."),
    ] = None

    def arguments(self, current_only: bool) -> Json:
        """Return them as a tool's arguments. `current_only` applies unless a flag says
        otherwise."""
        given = asdict(self)
        last = given.pop("last")
        return given | {
            "since": last or self.since,
            "current_only": current_only if self.current_only is None else self.current_only,
        }

    def where(self, current_only: bool) -> FactFilter:
        from aidememo_mcp.filters import FILTERS, fact_filter

        return fact_filter(read_arguments(FILTERS, self.arguments(current_only)))


NO_FILTERS = Filters()
