import pytest

from aidememo_store.memory.facts.mentions import mentions_in
from aidememo_store.repo.code.definitions import definition

DEFINED = {
    "python": '@a\n@b(\n  1,\n)\ndef load(\n    a,\n):\n    """A\nB"""\n\n    return 1',
    "constant": "load = {\n    'a': 1,\n}",
    "rust": "#[inline]\npub(crate) async fn load<T>(a: T)\nwhere\n    T: Send,\n{\n    go();\n}",
    "go": "func (s *Store) load(key string) error {\n\treturn nil\n}",
    "typescript": "export const load = async () => {\n  await go();\n};",
    "java": "public static List<String> load(int a) throws IOException {\n  return null;\n}",
    "c": "static int *load(void)\n{\n#ifdef A\n  go();\n#endif\n}",
    "ruby": "def self.load(a)\n  go\nend",
    "yaml": "load:\n  run: go\n  also: this",
    "json": '"load": "tsc -b",',
}


@pytest.mark.parametrize("text", DEFINED.values(), ids=DEFINED)
def test_a_definition_is_found_whole_and_alone(text):
    around = f"# load is described here\nbefore = load(1)\n\n{text}\n\nafter = load(2)\n"
    assert definition(around, "load") == text


def test_a_method_ends_before_the_next():
    text = "class A:\n    def load(self):\n        go()\n\n    def other(self):\n        stop()\n"
    assert definition(text, "load") == "def load(self):\n    go()"


def test_a_use_counts_only_on_request():
    assert definition("go(load)\n", "load") == ""
    assert definition("go(load)\nstop()\n", "load", or_uses=True) == "go(load)"


@pytest.mark.parametrize(
    ("text", "paths", "symbols"),
    [
        ("See src/db/pool.py:12, then (Makefile).", ["src/db/pool.py", "Makefile"], []),
        ("`Pool.max_size` in src\\pool.py", ["Pool.max_size", "src/pool.py"], ["max_size"]),
        ("a/b.rs::Pool::take and the run function", ["a/b.rs"], ["take", "run"]),
        (
            "Edit `docs/my notes.md` or .env",
            ["docs/my", "notes.md", ".env", "docs/my notes.md"],
            [],
        ),
        ("[a.md](a.md) and app/(shop)/[id].tsx", ["a.md", "app/(shop)/[id].tsx"], []),
        ("Version 1.2, e.g. at https://x.test/a_b.py", [], []),
        ("test_pool.py covers getUser", ["test_pool.py"], ["getUser"]),
    ],
)
def test_what_a_text_mentions(text, paths, symbols):
    assert mentions_in(text)[:2] == (paths, symbols)
