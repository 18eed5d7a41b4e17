"""`aidememo kb`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from cyclopts import App, Parameter

from aidememo_mcp import curation_shapes, shapes
from aidememo_mcp.tool import with_notices
from aidememo_mcp.tools.facts import fact_add
from aidememo_mcp.tools.search import search as search_tool
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import comma_separated, quoted
from aidememo_store.review.capsules.values import capsule_filter
from aidememo_tui.cli.options import DEFAULTS, Limit, Options, SessionId, examples
from aidememo_tui.cli.output import notify, print_json
from aidememo_tui.cli.progress import progress_bar
from aidememo_tui.cli.views.capsules import print_capsule, print_capsules
from aidememo_tui.cli.views.curation import report_pass

app = App(name="kb")

Kind = Annotated[str | None, Parameter(metavar="A,B", help="Of these kinds.")]
Scope = Annotated[str | None, Parameter(help="workspace, project, domain or universal.")]
Domain = Annotated[str | None, Parameter(help="With this domain.")]
Several = Annotated[Sequence[str], Parameter(metavar="A,B", help="Repeatable.")]
_NO_VECTOR_MODE = "There is one ranking, so --mode vector searches by keyword and meaning together."


@app.command(
    help_epilogue=examples(
        "kb remember --title 'Resolver timeouts' --body 'Set ndots:1 in the pod spec' "
        "--citation deploy/worker.yaml --domain k8s"
    )
)
def remember(
    *,
    title: str,
    body: Annotated[str, Parameter(allow_leading_hyphen=True)],
    kind: Annotated[
        str | None, Parameter(help="fact (the default), gotcha, pattern, recipe, …")
    ] = None,
    scope: Scope = None,
    workspace: Annotated[str | None, Parameter(help="The folder that it applies to.")] = None,
    source: Annotated[
        str | None,
        Parameter(
            name="--citation", alias="--source", help="The file, command or page that shows it."
        ),
    ] = None,
    confidence: Annotated[
        float | None, Parameter(help="From 0 to 1.", allow_leading_hyphen=True)
    ] = None,
    domain: Several = (),
    refs: Several = (),
    tags: Several = (),
    verified_by: Annotated[str | None, Parameter(help="Who or what checked it.")] = None,
    visibility: Annotated[str | None, Parameter(help="private, shared, source or global.")] = None,
    share_with: Several = (),
    supersedes: Annotated[str | None, Parameter(metavar="ID", help="Amend this capsule.")] = None,
    force: Annotated[bool, Parameter(help="Even if it repeats a capsule.")] = False,
    session: SessionId = None,
    options: Options = DEFAULTS,
) -> None:
    """Keep a piece of verified, reusable knowledge under a title."""
    settings = Settings.load()
    project = options.project
    if project and not settings.get("projects", project, "path", default=""):
        # Here it also labels a capsule, so it need not be a project with a store of its own.
        options = replace(options, project=None)
    arguments = {
        "title": title,
        "content": body,
        "kind": kind,
        "scope": scope,
        "workspace": workspace,
        "project": project,
        "source": source,
        "confidence": confidence,
        "domains": comma_separated(domain),
        "refs": comma_separated(refs),
        "tags": comma_separated(tags) or None,
        "verified_by": verified_by,
        "visibility": visibility,
        "shared_with": comma_separated(share_with),
        "supersedes": supersedes,
        "force": force,
        "session_id": session,
        "dedup_check": False,
    }
    with options.connect() as memory:
        added = memory.perform(fact_add, arguments, as_capsule=True).value.added
        [capsule] = memory.store.facts.get_added(added)
        old = added.receipts[0].replaced
    amended = old and old.id == capsule.id
    replacing = f", which supersedes {old.id}" if old and not amended else ""
    notify(added.notices)
    options.report(
        with_notices(curation_shapes.capsule(capsule) | shapes.replaced(old), added.notices),
        f"{'Amended' if amended else 'Added'} capsule {capsule.id}{replacing}",
    )


@app.command
def search(
    query: Annotated[str, Parameter(help="Keywords, a question or raw error text.")],
    /,
    *,
    limit: Limit = 5,
    mode: Annotated[
        Literal["hybrid", "bm25", "vector"], Parameter(help="bm25 is by keyword only.")
    ] = "hybrid",
    kind: Kind = None,
    scope: Scope = None,
    domain: Domain = None,
    workspace: Annotated[str, Parameter(help="Favour this folder's capsules.")] = ".",
    options: Options = DEFAULTS,
) -> None:
    """Find capsules. Treat what you find as a lead, and check it."""
    filters = {
        "capsules": True,
        "kind": comma_separated(kind or ()),
        "scope": scope,
        "domain": domain,
    }
    ranking = {"limit": limit, "bm25_only": mode == "bm25", "workspace": workspace}
    found = options.perform(search_tool, query=query, **filters, **ranking)
    notify([*found.notices, *[_NO_VECTOR_MODE] * (mode == "vector")])
    if options.json:
        print_json(list(map(curation_shapes.capsule_hit, found.hits)))
    else:
        print_capsules([hit.fact for hit in found.hits], f"No capsule matches {quoted(query)}.")


@app.command
def get(
    capsule_id: Annotated[str, Parameter(name="ID")], /, *, options: Options = DEFAULTS
) -> None:
    """Show a capsule in full."""
    with options.connect() as memory:
        capsule = memory.store.review.capsules.get(memory.caller, capsule_id)
        memory.record("kb_get", told=[capsule.id])
    options.show(capsule, curation_shapes.capsule, print_capsule)


@app.command(name="list")
def list_(
    *,
    limit: Limit = 20,
    kind: Kind = None,
    scope: Scope = None,
    domain: Domain = None,
    options: Options = DEFAULTS,
) -> None:
    """List capsules, newest first. This does not keep them from decaying."""
    with options.connect() as memory:
        where = capsule_filter(kind, scope, domain)
        newest = memory.store.review.capsules.newest(memory.caller, where, limit)
    empty = "No capsules; add one with 'aidememo kb remember'."
    options.show_each(newest, curation_shapes.capsule, partial(print_capsules, when_empty=empty))


@app.command
def curate(*, options: Options = DEFAULTS) -> None:
    """Merge the capsules that say the same, and decay the unused ones."""
    with options.connect() as memory, progress_bar() as progress:
        done = memory.store.review.curation.apply(memory.caller, capsules=True, progress=progress)
    report_pass(options, done)
