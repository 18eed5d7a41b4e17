import pytest

from aidememo_store.store import Store
from tests.store.upkeep.purge.spreading import spread


@pytest.fixture
def leaky(store, agent):
    """The id of a fact that does not hold the leak, in a store where all else does."""
    return spread(store, agent)


@pytest.fixture
def other(tmp_path, clock, empty_store):
    (folder := tmp_path / "other").mkdir()
    (folder / "store.sqlite").write_bytes(empty_store.read_bytes())
    with Store(folder / "store.sqlite", clock=clock) as opened:
        yield opened
