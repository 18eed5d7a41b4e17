from zoneinfo import ZoneInfo

import pytest

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import HOUR, rfc3339
from aidememo_store.work.handoffs.urgency import parse_due
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import NOON

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2h", "2026-05-04T14:00:00"),
        ("17:30", "2026-05-04T15:30:00"),
        ("9:00", "2026-05-05T07:00:00"),
        ("2026-05-04", "2026-05-04T21:59:59"),
        ("2026-05-06 08:00", "2026-05-06T06:00:00"),
        ("2026-05-06t08:00:00z", "2026-05-06T08:00:00"),
        (NOON + HOUR, "2026-05-04T13:00:00"),
    ],
)
def test_a_due_time_is_local_and_ahead(text, moment):
    assert rfc3339(parse_due(text, NOON, BERLIN)) == f"{moment}+00:00"


@pytest.mark.parametrize("text", ["soon", "25:00", "5", "999999999y", "0001-01-01"])
def test_a_due_time_that_is_none_is_refused(text):
    with pytest.raises(InvalidInput, match="due"):
        parse_due(text, NOON, BERLIN)


@pytest.mark.parametrize("odd", [{"priority": "asap"}, {"due_at": NOON}, {"template": "memo"}])
def test_a_dispatch_checks_its_options(store, agent, session_id, odd):
    with pytest.raises(InvalidInput):
        store.handoffs.dispatch(agent, Brief(session_id, "oncall", **odd))


def test_overdue_and_urgent_work_comes_first(store, agent, oncall, person, session_id, clock):
    for focus, priority, due_at in [
        ("late", "low", NOON + 1),
        ("urgent", "URGENT", None),
        ("older", None, None),
        ("newer", None, None),
        ("low", "low", None),
    ]:
        brief = Brief(session_id, "oncall", focus, priority=priority, due_at=due_at)
        store.handoffs.dispatch(agent, brief)
    clock.now += 1
    cards, order = store.work.people.desk(person).inbox, ["late", "urgent", "newer", "older", "low"]
    assert [card.handoff.focus for card in cards] == order
    assert [handoff.focus for handoff in store.handoffs.inbox(oncall)] == order
    assert [(c.lane, c.overdue) for c in cards[:2]] == [("attention", True), ("ready", False)]
