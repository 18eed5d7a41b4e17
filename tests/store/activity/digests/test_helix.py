import json

import pytest

from aidememo_store.base.errors import NotFound
from tests.helpers.history import commit, days_of, repository

STATE = [
    {"at": "2026-05-01T10:00:00Z", "type": "ship", "message": "Fix login", "files_count": 4},
    *[{"at": "2026-05-02T10:00:00Z", "type": "approval", "tool": "Bash", "summary": "ls"}] * 3,
    {"at": "2026-05-02T11:00:00Z", "type": "heartbeat"},
]
OLD_DAY = {
    "date": "2026-02-10",
    "ships": 2,
    "files_touched": 7,
    "approvals": 2,
    "rejections": 3,
    "tools_used": {"Edit": 4, "Read": 1},
    "highlights": ["shipped: Add search", "shipped: Tidy up"],
}
REJECTED = {"rejection_count": 3, "last_rejection_at": "2026-05-03T00:00:00Z"}


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture
def aide(tmp_path):
    aide = tmp_path / "work" / ".aide"
    write(aide / "cipher-state.jsonl", *STATE)
    intent = {"at": "2026-05-01T09:00:00Z", "intent": "fix", "message": "Login"}
    write(aide / "metrics/ships.log", intent)
    write(aide / "memory/days/2026-02-10.json", OLD_DAY)
    write(aide / "memory/days/2026-05-01.json", {"date": "2026-05-01", "ships": 99})
    write(aide / "memory/patterns.jsonl", {"text": "[tool] Bash used 3 times (100%)", **REJECTED})
    return aide


def test_events_old_days_and_feedback_arrive_once(store, agent, aide):
    assert store.activity.digests.import_helix(agent, aide.parent, True).added == {"row": 9}
    assert store.changes.head() == 0
    report = store.activity.digests.import_helix(agent, aide.parent, False)
    assert (report.added, report.errors) == ({"row": 9}, 0)
    assert report.notices == ["Ignored 1 line of other types, such as 'heartbeat'."]
    days, head = days_of(store, agent), store.changes.head()
    assert (days["2026-05-01"].ships, days["2026-05-01"].ship_intents) == (1, 1)
    assert days["2026-02-10"].tools == {"Edit": (4, 2), "Read": (1, 1)}
    history = store.activity.digests.history(agent)
    assert history.summary("month").digest.highlights == OLD_DAY["highlights"]
    assert [(one.subject, one.state) for one in history.patterns()] == [("Bash", "demoted")]
    again = store.activity.digests.import_helix(agent, aide, False)
    assert (again.added, again.skipped) == ({}, {"row": 9})
    assert (days_of(store, agent), store.changes.head()) == (days, head)


def test_a_ship_that_git_has_too_counts_once(store, agent, aide, tmp_path):
    store.activity.digests.import_helix(agent, aide, False)
    commit(folder := repository(tmp_path / "shop"), "2026-02-10T12:00Z", "Add search", "s.py")
    commit(folder, "2026-05-01T09:58Z", "Fix login", "login.py")
    store.activity.digests.workspaces.register(agent, folder)
    days = days_of(store, agent)
    assert (days["2026-02-10"].ships, days["2026-02-10"].files_touched) == (2, 7)
    assert days["2026-05-01"].highlights == ["shipped: Fix login"]


def test_damaged_records_are_named_and_the_rest_arrives(store, agent, aide):
    lines = [
        json.dumps(STATE[0] | {"type": "Ship", "files_count": "4"}),
        "",
        '{"at": "2026-05-01T10:0',
        '{"type": "ship", "message": "When?"}',
        '{"at": "yesterday", "type": "abort"}',
        json.dumps(STATE[0] | {"files_count": "many"}),
    ]
    (aide / "cipher-state.jsonl").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    write(aide / "memory/days/2026-02-11.json", {"ships": -1})
    write(aide / "memory/days/notes.json", OLD_DAY)
    report = store.activity.digests.import_helix(agent, aide, False)
    assert [where.removeprefix("cipher-state.jsonl ") for where, _ in report.problems] == [
        *("line 3", "line 4", "line 5", "line 6"),
        *("memory/days/2026-02-11.json", "memory/days/notes.json"),
    ]
    assert days_of(store, agent)["2026-05-01"].files_touched == 4


def test_a_folder_without_helix_data_is_refused(store, agent, home):
    with pytest.raises(NotFound, match="has no Helix data"):
        store.activity.digests.import_helix(agent, home, False)
