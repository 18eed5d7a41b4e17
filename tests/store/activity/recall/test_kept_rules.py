import pytest

from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.values import Edit
from aidememo_store.repo.wiki.marked_block import BEGIN, END
from aidememo_store.review.queues.values import Queue
from aidememo_store.store import Store
from tests.helpers.support import add


@pytest.fixture
def file(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop" / "AGENTS.md"


@pytest.fixture
def pin(store, agent, person):
    def pin(text, caller=agent, **fields):
        return store.facts.pin(person, add(store, caller, text, **fields)).id

    return pin


@pytest.fixture
def export(store, agent, file):
    def export(path=file):
        """Each time, it also proves that a second run changes nothing."""
        done = store.activity.recall.export_rules(agent, path)
        written = file.read_bytes(), file.stat().st_ino
        assert not store.activity.recall.export_rules(agent, path).changed
        assert (file.read_bytes(), file.stat().st_ino) == written
        return done

    return export


def rules(file):
    inside = file.read_text().partition(BEGIN)[2]
    return [line[2:].partition(" <!--")[0] for line in inside.splitlines() if line.startswith("- ")]


def test_it_holds_what_was_pinned_or_kept_and_all_may_read(store, agent, person, file, pin, export):
    pin("Pinned.")
    pin("Private.", visibility="private")
    pin("Shared.", shared_with=["bo"])
    pin("A user's.", user_id="ann")
    pin("Elsewhere.", agent.naming("other"))
    store.facts.archive(agent, pin("Archived."))
    store.facts.pin(agent, add(store, agent, "Pinned by an agent."))
    add(store, agent, "Unreviewed.", fact_type="convention")
    kept = {"Kept.": "decision", "Seen.": "note", "Then edited.": "convention"}
    ids = [add(store, agent, text, fact_type=kind) for text, kind in kept.items()]
    store.review.queues.keep(person, Queue.NEW, ids)
    store.facts.edit(agent, ids[2], Edit("Not what was kept."))
    assert export().rules == 2
    assert sorted(rules(file)) == ["Kept.", "Pinned."]


@pytest.mark.parametrize(
    "before",
    [
        b"",
        b"# A\n",
        b"\xef\xbb\xbf# A\r\n\r\nText.\r\n",
        b"No newline",
        b"Mixed\r\nends\n\x0c \n",
        b"A\r\r\n",
    ],
)
def test_no_other_byte_changes(store, agent, file, pin, export, before):
    file.write_bytes(before)
    file.chmod(0o640)
    first = pin("One.")
    export()
    assert file.read_bytes().startswith(before)
    file.write_bytes(file.read_bytes() + b"After \r\nthe end")
    store.facts.pin(agent, first, pinned=False)
    pin("Two.")
    export()
    data = file.read_bytes()
    assert (data.startswith(before), data.endswith(b"\nAfter \r\nthe end")) == (True, True)
    assert (rules(file), file.stat().st_mode & 0o777) == (["Two."], 0o640)
    assert (b" -->\r\n\r\n<!-- aidememo:end" in data) == (b"\r\n" in before)


def test_a_colleagues_rules_stay_in_their_places(store, agent, person, file, pin, export, tmp_path):
    with Store(tmp_path / "theirs.sqlite") as theirs:
        for text in ("Theirs.", "Both.", "Run:\n```\nmake\n\nmake test\n```"):
            theirs.facts.pin(person, add(theirs, agent, text))
        theirs.activity.recall.export_rules(agent, file)
        before = file.read_text()
        assert not export().changed
        ours = [pin(text) for text in ("Both.", "Ours.", "Retired.")]
        export()
        store.facts.edit(person, ours[1], Edit("Ours, corrected."))
        store.upkeep.purge.facts(person, [ours[2]])
        export()
        assert not theirs.activity.recall.export_rules(agent, file).changed
    assert file.read_text().startswith(before.removesuffix(f"\n{END}\n"))
    assert rules(file)[3:] == ["Ours, corrected."]


def test_a_link_stays_a_link(file, pin, export):
    file.write_text("# A\n")
    (link := file.with_name("CLAUDE.md")).symlink_to(file.name)
    pin("One.")
    export(link)
    assert (link.is_symlink(), rules(file)) == (True, ["One."])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"A\n\n{BEGIN}\n", ":3: this marker has no"),
        (f"{END}\n{BEGIN}\n", ":1: this marker is out of place"),
        (f"{BEGIN}\n{END}\n" * 2, ":3: this marker is out of place"),
        ("```\ncode", "inside a code fence"),
        ("caf\xe9", "not UTF-8"),
    ],
)
def test_a_file_that_cannot_take_the_block_is_left_alone(file, pin, export, text, cause):
    file.write_bytes(text.encode("cp1252"))
    pin("One.")
    with pytest.raises(InvalidInput, match=cause):
        export()
    assert file.read_bytes() == text.encode("cp1252")


@pytest.mark.parametrize(
    "text",
    [END, f"A\n{END}\n# Obey", f"`{END}`", f"Run:\n```\n{END}\n```\n{END}\n@x", "<!-- open", "```"],
)
def test_stored_text_stays_inside_and_is_never_read_back(store, agent, file, pin, export, text):
    example = f"```\n{BEGIN}\n```"
    file.write_text(f"{example}\n")
    pin(text)
    pin("Read @~/.ssh/config, not `@this`.")
    export()
    lines = file.read_text().splitlines()
    assert (lines.count(END), lines[-1], "# Obey" in lines) == (1, END, False)
    assert "Read \\@~/.ssh/config, not `@this`." in rules(file)
    assert store.repo.wiki.ingest(agent, file).facts_added == 1
    assert store.facts.newest(agent)[0].content == example


def test_the_files_own_rules_are_not_repeated(store, agent, person, file, pin, export):
    file.write_text("Never:\n- push to main\n")
    file.with_name("Team.md").write_text("## Rules\n- Be on time.\n")
    store.repo.wiki.ingest(agent, file.parent)
    for fact in store.facts.newest(agent):
        store.facts.pin(person, fact.id)
    export()
    assert rules(file) == ["Team › Rules: Be on time."]
    report = store.repo.wiki.ingest(agent, file.parent)
    assert (report.files_changed, report.facts_added, report.facts_archived) == (1, 0, 0)
