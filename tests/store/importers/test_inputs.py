import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from aidememo_store.base.errors import InvalidInput, NotFound
from tests.helpers.support import ANYONE

pytestmark = pytest.mark.sqlite_only


@pytest.mark.parametrize("endings", [("-wal", "-shm"), ("-wal",), ()])
def test_a_database_in_wal_mode_is_read_whole_and_left_alone(
    take, database, memory, seen, tmp_path, endings
):
    live = database(tmp_path / "memory.db", memories=[memory("1", "Old")])
    (folder := tmp_path / "left behind?").mkdir()
    with closing(sqlite3.connect(live)) as db:
        db.executescript("PRAGMA journal_mode=WAL; UPDATE memories SET content = 'In the WAL'")
        for ending in ("", *endings):
            shutil.copy(f"{live}{ending}", folder)
    before = {file: file.read_bytes() for file in folder.iterdir()}
    folder.chmod(0o555)
    take("aegis", folder)
    assert seen() == {"In the WAL" if endings else "Old"}
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_a_plain_import_names_the_format_that_it_needs(store, database, memory, tmp_path):
    one = memory("1", "x")
    files = {
        "a.jsonl": ("aegis", json.dumps(one)),
        "a.json": ("aegis", json.dumps({"memories": [one]}, indent=2)),
        "kb/capsules/a.md": ("ai-kb", "---\nid: a\ndomain_tags: x\n---\n"),
        "work/.aide/cipher-state.jsonl": ("helix", '{"at": "2026-03-01", "type": "ship"}'),
    }
    for name, (_, text) in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    database(tmp_path / "a.db", memories=[one])
    needs = {name: tool for name, (tool, _) in files.items()}
    for name, tool in (needs | {"a.db": "aegis", "kb": "ai-kb", "work": "helix"}).items():
        with pytest.raises(InvalidInput, match=f"--from {tool}$"):
            store.transfer.files.import_file(ANYONE, tmp_path / name)


def test_a_wrong_request_is_explained(store, take, database, tmp_path):
    (ours := tmp_path / "ours.jsonl").write_text('{"type": "fact", "data": {"content": "x"}}')
    for name, path, request, cause in (
        ("mem0", None, {}, "use one of claude, .*aegis, ai-kb"),
        ("ai-kb", None, {"as_global": True}, "does not take --as-global"),
        ("ai-kb", tmp_path, {}, "holds no capsules"),
        ("aegis", None, {}, "memory.db does not exist"),
        ("aegis", ours, {}, "no Aegis memory"),
        ("aegis", store.location, {}, "the store itself"),
        ("aegis", database(tmp_path / "x.db", other=[{"a": 1}]), {}, "no table of memories"),
    ):
        with pytest.raises((InvalidInput, NotFound), match=cause):
            take(name, path, **request)
