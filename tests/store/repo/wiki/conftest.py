import pytest


class Wiki:
    """A folder of pages, and the source that it is ingested into."""

    def __init__(self, store, caller, root):
        self.store, self.caller, self.root = store, caller, root
        root.mkdir(parents=True, exist_ok=True)

    def beside(self, root):
        return Wiki(self.store, self.caller, root)

    def write(self, **pages):
        """`people__Ann` is people/Ann.md. None deletes a page."""
        for name, text in pages.items():
            path = self.root / f"{name.replace('__', '/')}.md"
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                path.unlink()
            else:
                path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def ingest(self, **pages):
        """Each time, it also proves that a rerun writes nothing."""
        self.write(**pages)
        self.store.clock.now += 1000
        report = self.store.repo.wiki.ingest(self.caller, self.root)
        head = self.store.changes.head()
        self.store.repo.wiki.ingest(self.caller, self.root)
        assert self.store.changes.head() == head
        return report

    @property
    def facts(self):
        return {fact.content: fact for fact in self.store.facts.newest(self.caller)}

    @property
    def relations(self):
        return {" ".join(one) for one in self.store.graph.whole(self.caller, 100).relations}

    def now(self, fact):
        return self.store.facts.get(self.caller, fact.id)

    def entity(self, name):
        return self.store.graph.get(self.caller, name)


@pytest.fixture
def wiki(store, agent, tmp_path):
    return Wiki(store, agent, tmp_path / "shop" / "docs")
