from contextlib import ExitStack

import pytest

from aidememo_store.store import Store
from tests.helpers.filling import fill
from tests.helpers.original import OriginalFile
from tests.helpers.support import exported


@pytest.fixture
def opened(tmp_path, clock):
    """Opens further stores, by name or path."""
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(Store(tmp_path / name, clock=clock))


@pytest.fixture
def sample(tmp_path):
    return OriginalFile(tmp_path / "wiki.sqlite")


@pytest.fixture
def blank(tmp_path):
    return OriginalFile(tmp_path / "blank.sqlite", empty=True).to_dev_layout()


@pytest.fixture
def full(store, agent, person, clock, tmp_path):
    fill(store, agent, person, clock, tmp_path)
    return store


@pytest.fixture
def full_lines(full):
    return exported(full)
