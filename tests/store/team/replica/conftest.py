import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.store import Store
from tests.helpers.wire import Wire


@pytest.fixture
def token():
    return Caller("shop", "oncall", bound=True)


@pytest.fixture
def wire(store, token):
    return Wire(store, token)


@pytest.fixture
def mirror(tmp_path, clock):
    with Store(tmp_path / "mirror.sqlite", clock=clock) as opened:
        yield opened


@pytest.fixture
def pull(mirror, wire):
    return lambda **options: mirror.team.replica.pull("team", wire, **options)
