"""Checkouts share a source while they are of one project, and take their facts when they part."""

import shutil
from itertools import permutations

import pytest

from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.activity.digests.values import EventReport
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import personal_store
from aidememo_store.memory.facts.values import Draft
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import add, imported
from tests.store.upkeep.sources.test_repositories import commit, git

PERSON = Caller(actor_id="alice", operator=True)
TEMPLATE = "git@example.com:acme/starter"


class Desk:
    """The personal store, used from clones of one template."""

    def __init__(self, store, folder):
        self.store, self.folder = store, folder
        git(folder, "init", "starter")
        commit(folder / "starter")

    def clone(self, name, origin=TEMPLATE):
        git(self.folder, "clone", "starter", name)
        if origin:
            self.point(name, origin)

    def point(self, name, origin):
        words = ("set-url", "origin", origin) if origin else ("remove", "origin")
        git(self.folder / name, "remote", *words)

    def at(self, name):
        return self.store.at_home(Caller(actor_id="codex"), self.folder / name)

    def use(self, *names, origin=TEMPLATE):
        for name in names:
            self.clone(name, origin)
            add(self.store, self.at(name), f"About {name}", entities=["Database"])

    def seen(self, name):
        return sorted(fact.content for fact in self.store.facts.newest(self.at(name)))


@pytest.fixture
def desk(tmp_path, empty_store):
    personal_store().parent.mkdir()
    shutil.copy(empty_store, personal_store())
    with Store(personal_store()) as store:
        yield Desk(store, tmp_path)
        assert store.upkeep.integrity.verify(PERSON) == []


@pytest.mark.parametrize(
    "origins",
    [
        {"shop": "git@example.com:acme/shop", "blog": "git@example.com:acme/blog"},
        {"shop": "git@example.com:acme/shop", "blog": None},
        {"shop": "git@example.com:acme/shop"},
        {"blog": None},
        {"shop": None, "blog": None},
        {"shop": "git@example.com:one/site", "blog": "git@example.com:two/site"},
    ],
)
@pytest.mark.parametrize(
    ("template", "first"), [(TEMPLATE, "shop"), pytest.param(None, "blog", marks=pytest.mark.slow)]
)
def test_clones_of_a_template_part_with_their_facts(desk, template, origins, first):
    desk.use("shop", "blog", origin=template)
    assert desk.seen("shop") == ["About blog", "About shop"]
    for name, origin in origins.items():
        desk.point(name, origin)
    assert desk.seen(first) == [f"About {first}"]
    [notice] = desk.store.take_notices()
    assert "left project:shop for project:blog, with the 1 fact" in notice
    assert [desk.seen("shop"), desk.seen("blog")] == [["About shop"], ["About blog"]]
    assert desk.store.search.find(desk.at("blog"), "database").total == 1


def test_a_later_clone_of_the_template_joins_no_project_made_from_it(desk):
    desk.use("shop", "gone")
    shutil.rmtree(desk.folder / "gone")
    desk.point("shop", "git@example.com:acme/shop")
    desk.clone("blog")
    desk.clone("wiki")
    desk.point("wiki", None)
    assert [desk.seen("blog"), desk.seen("wiki")] == [[], []]
    assert desk.seen("shop") == ["About gone", "About shop"]


def test_sessions_notes_and_corrections_follow_their_checkout(desk):
    desk.use("shop", "blog")
    store, shop, blog = desk.store, desk.at("shop"), desk.at("blog")
    old = add(store, shop, "We decided on MySQL")
    store.facts.add(blog, Draft("We decided on SQLite"), old)
    for caller in (shop, blog):
        add(store, caller, "Tests pass")
    session = store.sessions.start(blog, "Write the feed").session
    add(store, blog, "Mine alone", session_id=session.id, visibility="private")
    store.handoffs.dispatch(blog, Brief(session.id, "oncall", "Check the feed"))
    store.repo.notes.save(blog, Where(desk.folder / "blog"), "feed", "Goal: a feed")
    desk.point("blog", "git@example.com:acme/blog")

    assert desk.seen("shop") == ["About shop", "Tests pass", "We decided on MySQL"]
    assert {"Mine alone", "Tests pass", "We decided on SQLite"} < set(desk.seen("blog"))
    shop, blog = desk.at("shop"), desk.at("blog")
    assert [len(store.handoffs.inbox(c.naming(None, "oncall"))) for c in (shop, blog)] == [0, 1]
    assert store.sessions.get(blog, session.id).source_id == "project:blog"
    assert store.repo.notes.get(blog, Where(desk.folder / "blog"), "feed").text == "Goal: a feed"
    assert "Mine alone" not in [f.content for f in store.facts.newest(blog.naming(None, "other"))]


def test_what_an_earlier_process_still_writes_follows_too(desk):
    desk.use("shop", "blog")
    earlier = desk.at("blog")
    desk.point("blog", "git@example.com:acme/blog")
    desk.at("blog")
    add(desk.store, earlier, "Written late")
    assert [desk.seen("blog"), desk.seen("shop")] == [
        ["About blog", "Written late"],
        ["About shop"],
    ]


@pytest.mark.parametrize(
    "origin",
    ["https://example.com/Acme/starter.git", "work:acme/starter", "git@example.com:me/starter"],
)
def test_another_spelling_host_or_owner_parts_nothing(desk, origin):
    desk.use("shop", "copy")
    desk.point("copy", origin)
    assert desk.seen("copy") == desk.seen("shop") == ["About copy", "About shop"]
    assert desk.store.take_notices() == []


@pytest.mark.parametrize("order", list(permutations(["shop", "copy"])))
def test_the_clones_of_a_renamed_repository_end_in_its_source(desk, order):
    desk.use("shop", "copy")
    for name in order:
        desk.point(name, "git@example.com:acme/store")
        add(desk.store, desk.at(name), f"Later in {name}")
    desk.clone("fresh", "https://example.com/acme/store")
    assert {desk.at(name).source_id for name in (*order, "fresh")} == {"project:shop"}
    assert len(desk.seen("fresh")) == 4


def test_a_checkout_that_is_moved_and_renamed_at_once_keeps_its_source(desk):
    desk.use("shop")
    (desk.folder / "shop").rename(desk.folder / "store")
    desk.point("store", "git@example.com:acme/store")
    assert desk.seen("store") == ["About shop"]


def test_a_moved_clone_still_takes_its_facts(desk):
    desk.use("shop", "draft")
    (desk.folder / "draft").rename(desk.folder / "blog")
    desk.point("blog", "git@example.com:acme/blog")
    assert [desk.seen("blog"), desk.seen("shop")] == [["About draft"], ["About shop"]]


def test_a_repository_that_is_published_keeps_its_clones(desk):
    add(desk.store, desk.at("starter"), "About starter")
    desk.use("copy", origin=None)
    git(desk.folder / "starter", "remote", "add", "origin", TEMPLATE)
    desk.clone("fresh")
    assert desk.seen("fresh") == desk.seen("copy") == ["About copy", "About starter"]


def test_a_fork_shares_the_source_if_it_has_the_other_as_a_remote(desk):
    desk.use("shop")
    for name in ("mine", "theirs"):
        desk.clone(name, f"git@example.com:{name}/starter")
    git(desk.folder / "mine", "remote", "add", "upstream", TEMPLATE)
    assert [desk.seen("mine"), desk.seen("theirs")] == [["About shop"], []]


def test_without_git_nothing_parts(desk, monkeypatch):
    desk.use("shop", "copy")
    with monkeypatch.context() as patched:
        patched.setenv("PATH", "")
        desk.at("copy")
    assert desk.seen("copy") == desk.seen("shop") == ["About copy", "About shop"]


def test_what_a_checkout_said_of_entities_follows_it(desk):
    desk.use("shop", "blog")
    graph, shop, blog = desk.store.graph, desk.at("shop"), desk.at("blog")
    graph.describe(shop, "Database", summary="Holds the carts")
    graph.describe(blog, "Database", summary="Holds the posts")
    add(desk.store, blog, "The feed is Atom", entities=["Feed"])
    graph.relate(blog, "Feed", "uses", "Database")
    desk.point("blog", "git@example.com:acme/blog")
    shop, blog = desk.at("shop"), desk.at("blog")
    summaries = [graph.get(one, "Database").summary for one in (shop, blog)]
    assert summaries == ["Holds the carts", "Holds the posts"]
    assert [sorted(graph.names(one)) for one in (shop, blog)] == [
        ["Database"],
        ["Database", "Feed"],
    ]
    assert [len(graph.whole(one, 10).relations) for one in (shop, blog)] == [0, 1]


def test_a_name_that_was_given_up_goes_to_no_other_repository(desk):
    desk.use("shop")
    desk.store.upkeep.sources.rename(PERSON, "project:shop", "store")
    git(desk.folder, "init", "other/shop")
    assert desk.at("other/shop").source_id == "project:shop-2"


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_repository_used_before_its_first_commit_can_be_moved(desk, is_committed):
    git(desk.folder, "init", "draft")
    add(desk.store, desk.at("draft"), "About draft")
    if is_committed:
        commit(desk.folder / "draft")
    (desk.folder / "draft").rename(desk.folder / "shop")
    git(desk.folder, "init", "blog")
    assert [desk.seen("blog"), desk.seen("shop")] == [[], ["About draft"]]


def test_a_running_agent_follows_its_checkout(desk):
    desk.use("shop", "blog")
    agent = Connection(desk.store, desk.at("blog"), transport="stdio")
    agent.call(TOOLS["aidememo_workflow_start"], {"title": "Write the feed"})
    desk.point("shop", "git@example.com:acme/shop")
    desk.at("shop")
    agent.call(TOOLS["aidememo_fact_add"], {"content": "Written late"})
    told = str(agent.call(TOOLS["aidememo_fact_list"], {}))
    assert ("About blog" in told, "Written late" in told, "About shop" in told) == (
        True,
        True,
        False,
    )


def test_a_shell_session_an_import_and_an_event_follow_their_checkout(desk):
    desk.use("shop", "blog")
    store, blog = desk.store, desk.at("blog")
    session = store.sessions.start(blog, "Plan").session
    in_shell = Caller(blog.source_id, "codex", session.id)
    add(store, store.at_home(in_shell, desk.folder / "blog"), "In the session")
    imported(store, [{"type": "fact", "data": {"content": "Imported"}}], blog)
    store.activity.digests.record(blog, EventReport("ship", "Shipped the theme"))
    desk.point("blog", "git@example.com:acme/blog")
    assert {"In the session", "Imported"} < set(desk.seen("blog"))
    assert desk.seen("shop") == ["About shop"]
    told = (
        repr(store.activity.digests.history(desk.at(name)).events()) for name in ("shop", "blog")
    )
    assert ["the theme" in events for events in told] == [False, True]


def test_a_shell_in_another_repositorys_session_is_told(desk):
    desk.use("shop")
    desk.use("blog", origin="git@example.com:acme/blog")
    shop = desk.at("shop")
    in_shell = Caller(shop.source_id, "codex", desk.store.sessions.start(shop, "Plan").session.id)
    desk.store.at_home(in_shell, desk.folder / "shop")
    assert desk.store.take_notices() == []
    assert desk.store.at_home(in_shell, desk.folder / "blog").source_id == shop.source_id
    assert "unset AIDEMEMO_SESSION_ID" in desk.store.take_notices()[0]
