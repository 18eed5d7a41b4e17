"""Writes tests/fixtures/pages-in-format-1.sqlite.gz: pages as the first release ingested them.

Run it with that release on the path: python tests/formats/pages_in_first.py FILE
"""

import gzip
import shutil
import sys
import tempfile
from pathlib import Path

PAGES = {
    "AGENTS.md": """\
# Shop
Read this first.

## Testing
- Run the unit tests before each commit.
- Never skip a failing test.

## Style
- Keep lines under 100 characters.
- Name things plainly.

## Releases
- Tag from main only.
- Write the changelog first.

## Hosts
- The bastion is called gate.
- The staging host is called rehearsal.

## Door
- The door code is kept at the desk.
- Ask the porter at night.
""",
    "Deploy.md": "## Staging\nThe database listens on 5433.\n",
    "adr/0001-use-mongo.md": (
        "# Use Mongo\n\nDate: 2019-03-01\n\n## Status\n\nRejected\n\n"
        "## Decision\n\nOrders go into Mongo.\n"
    ),
}


def write_pages(root):
    for path, text in PAGES.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def main(target):
    """It uses that release's names."""
    from aidememo_store.caller import Caller

    from aidememo_store.facts.values import Edit
    from aidememo_store.store import Store

    folder = Path(tempfile.mkdtemp())
    write_pages(folder / "docs")
    person = Caller("shop", "alice", operator=True)
    with Store(folder / "store.sqlite") as store:
        store.wiki.ingest(person, folder / "docs")
        ids = {fact.source.partition("#")[2]: fact.id for fact in store.facts.newest(person)}
        for anchor in "testing", "staging":
            store.facts.pin(person, ids[anchor])
            store.votes.cast(person, ids[anchor], True)
        store.facts.tag(person, ids["testing"], ["ci"])
        store.facts.edit(person, ids["style"], Edit("Keep lines under 120 characters."))
        store.facts.archive(person, ids["releases"])
        store.facts.purge(person, [ids["door"]])
    target.write_bytes(gzip.compress((folder / "store.sqlite").read_bytes(), mtime=0))
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
