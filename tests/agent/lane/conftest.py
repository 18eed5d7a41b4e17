import pytest

from aidememo_agent.lane import WorkerLaneConfig
from aidememo_agent.lane.job import Job
from tests.helpers.stand_in import OBEDIENT, StandIn, send


@pytest.fixture
def handoff(store, agent):
    return send(store, agent)


@pytest.fixture
def stand_in(tmp_path):
    return StandIn.write(tmp_path)


@pytest.fixture
def job(store, handoff, stand_in, tmp_path):
    """Accepts the handoff for a stand-in with this body."""

    def accept(body=OBEDIENT, **settings):
        StandIn.write(tmp_path, body)
        config = WorkerLaneConfig(handoff.id, "worker", "codex", tmp_path, str(stand_in.path))
        return Job(store, "shop", config.overridden(**settings))

    return accept
