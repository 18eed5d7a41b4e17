"""Pages that the first release ingested get today's reading, and keep what people did to them."""

import gzip
from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.store import Store
from tests.formats.pages_in_first import write_pages

FIXTURE = Path(__file__).parents[1] / "fixtures" / "pages-in-format-1.sqlite.gz"
PERSON = Caller("shop", "alice", operator=True)


def test_the_next_ingest_doubles_nothing_and_keeps_edits_pins_and_votes(tmp_path):
    (tmp_path / "old.sqlite").write_bytes(gzip.decompress(FIXTURE.read_bytes()))
    write_pages(docs := tmp_path / "docs")
    with Store(tmp_path / "old.sqlite") as store:
        before = {fact.content: fact.id for fact in store.facts.newest(PERSON)}
        # The second time, the page is read again for a change elsewhere in it.
        for ending in "", "\n<!-- A comment. -->\n":
            page = docs / "AGENTS.md"
            page.write_text(page.read_text().replace("# Shop\n", f"{ending}# Shop\n"))
            store.repo.wiki.ingest(PERSON, docs)
            now = store.facts.newest(PERSON)
            assert sorted((f.content, f.heading, f.pinned, f.helpful, f.tags) for f in now) == [
                ("Keep lines under 120 characters.", "Shop › Style", False, 0, []),
                ("Never skip a failing test.", "Shop › Testing", True, 1, ["ci"]),
                ("Read this first.", "Shop", False, 0, []),
                ("Run the unit tests before each commit.", "Shop › Testing", True, 1, ["ci"]),
                ("The bastion is called gate.", "Shop › Hosts", False, 0, []),
                ("The database listens on 5433.", "Deploy › Staging", True, 1, []),
                ("The staging host is called rehearsal.", "Shop › Hosts", False, 0, []),
            ]
        kept = {fact.content for fact in now if before.get(fact.content) == fact.id}
        assert kept == {"Keep lines under 120 characters.", "The database listens on 5433."}
        head = store.changes.head()
        store.repo.wiki.ingest(PERSON, docs)
        assert store.changes.head() == head
