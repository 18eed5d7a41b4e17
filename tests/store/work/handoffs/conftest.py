import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.work.handoffs.values import Brief


@pytest.fixture
def session_id(store, agent):
    return store.sessions.start_from_ticket(agent, "Fix the timeout").session.id


@pytest.fixture
def handoff_id(store, agent, session_id):
    return store.handoffs.dispatch(agent, Brief(session_id, "oncall", "Verify")).handoff.id


@pytest.fixture
def oncall(session_id):
    return Caller("shop", "oncall", session_id)
