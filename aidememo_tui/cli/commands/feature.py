"""`aidememo feature`."""

from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from cyclopts import App, Parameter

from aidememo_mcp.tools import progress_shapes
from aidememo_mcp.tools.progress_actions import FEATURE_LIST
from aidememo_store.base.text import one_line
from aidememo_store.work.tracking.values import LISTED_FEATURES
from aidememo_tui.cli.calls import reply_of
from aidememo_tui.cli.options import ANY_SPELLING, DEFAULTS, Limit, Options, examples
from aidememo_tui.cli.output import print_json
from aidememo_tui.cli.views.tracking import print_feature, print_features

app = App(name="feature", help_epilogue="")

FeatureId = Annotated[str, Parameter(name="id", help="Unique in its source, such as oauth-login.")]
Notes = Annotated[
    str | None, Parameter(name="--comment", alias="--notes", help="Replaces the last comment.")
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class FeatureFlags:
    description: Annotated[str | None, Parameter(help="What must work.")] = None
    category: Annotated[str | None, Parameter(help="Such as api or ui.")] = None
    test_steps: Annotated[
        list[str] | None, Parameter(name="--step", help="A check to add. Repeat it.")
    ] = None
    status: Annotated[str | None, Parameter(help="in_progress, blocked, testing or failed.")] = None
    reason: Annotated[str | None, Parameter(help="Why it is blocked or has failed.")] = None
    implemented_by: Annotated[
        str | None, Parameter(help="Default: who first sets in_progress or testing.")
    ] = None
    notes: Notes = None


_UNCHANGED = FeatureFlags()


@app.command(
    help_epilogue=examples("feature create login --step 'Valid password' --step 'Locks after 5'")
)
def create(
    feature_id: FeatureId,
    /,
    *,
    session: Annotated[
        str | None, Parameter(help="Id or name. Default: AIDEMEMO_SESSION_ID, else none.")
    ] = None,
    fields: FeatureFlags = _UNCHANGED,
    options: Options = DEFAULTS,
) -> None:
    """Add a feature. Until it is verified, its session's progress cannot be completed."""
    _write(options, "create", feature_id, session_id=session, **asdict(fields))


@app.command(help_epilogue=examples("feature update login --status testing"))
def update(
    feature_id: FeatureId,
    /,
    *,
    move_to: Annotated[str | None, Parameter(help="Give it to this session instead.")] = None,
    fields: FeatureFlags = _UNCHANGED,
    options: Options = DEFAULTS,
) -> None:
    """Change a feature. A new step reopens a complete one."""
    _write(options, "update", feature_id, move_to=move_to, **asdict(fields))


@app.command(help_epilogue=examples("feature step login 2 fail", "feature step login 'Logs out'"))
def step(
    feature_id: FeatureId,
    step: Annotated[str, Parameter(help="Its text, or its number from 1.")],
    result: Annotated[
        Literal["pass", "fail", "pending"] | None,
        ANY_SPELLING,
        Parameter(help="Without one, add the step."),
    ] = None,
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Record a test step's result, or add a step."""
    lists = {None: "test_steps", "pass": "passed", "fail": "failed", "pending": "pending"}
    _write(options, "update", feature_id, **{lists[result]: [step]})


@app.command(help_epilogue=examples("feature complete login --verified-by alice"))
def complete(
    feature_id: FeatureId,
    /,
    *,
    verified_by: Annotated[str, Parameter(help="Who checked that it works.")],
    notes: Notes = None,
    options: Options = DEFAULTS,
) -> None:
    """Mark a feature as verified. No step may be failing; pending ones pass in that name."""
    _write(options, "complete", feature_id, verified_by=verified_by, notes=notes)


@app.command(help_epilogue=examples("feature fail login --reason 'Lockout never ends'"))
def fail(
    feature_id: FeatureId,
    /,
    *,
    reason: Annotated[str, Parameter(help="What is wrong.")],
    options: Options = DEFAULTS,
) -> None:
    """Mark a feature as failed, even one that was verified."""
    _write(options, "update", feature_id, status="failed", reason=reason)


@app.command(help_epilogue=examples("feature show login"))
def show(feature_id: FeatureId, /, *, options: Options = DEFAULTS) -> None:
    """Show a feature, its steps and its latest changes."""
    with options.connect() as memory:
        states = memory.store.work.features.history(memory.caller, feature_id)
    if options.json:
        now, *earlier = map(progress_shapes.feature, states)
        print_json(now | {"earlier": earlier})
    else:
        print_feature(states)


@app.command(
    name="list", help_epilogue=examples("feature list", "feature list --all --status failed")
)
def list_features(
    session: Annotated[
        str | None, Parameter(help="Id or name. Default: AIDEMEMO_SESSION_ID, else all.")
    ] = None,
    /,
    *,
    everywhere: Annotated[bool, Parameter(name="--all", help="Those of every session.")] = False,
    status: Annotated[str | None, Parameter(help="Only those with this status.")] = None,
    limit: Limit = LISTED_FEATURES,
    options: Options = DEFAULTS,
) -> None:
    """List features, open ones first."""
    given = {"session_id": session, "all_sessions": everywhere, "status": status, "limit": limit}
    with options.connect() as memory:
        done = memory.perform(FEATURE_LIST, {"action": "feature_list", **given})
    options.show(done.value, lambda _: reply_of(FEATURE_LIST, done), print_features)


def _write(options: Options, action: str, feature_id: str, **given: object) -> None:
    reply = options.call("track", action=f"feature_{action}", feature_id=feature_id, **given)
    verdict = reply["verified_by"] and f"verified by {reply['verified_by']}"
    verdict = verdict and "self-" * reply["self_verified"] + verdict
    parts = reply["status"], reply["passing"], verdict, None if reply["changed"] else "unchanged"
    options.report(reply, one_line(f"{reply['feature_id']}: {', '.join(filter(None, parts))}"))
