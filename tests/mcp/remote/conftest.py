"""A server in this process, and members who each have a profile and a store of their own."""

import json
from contextlib import ExitStack

import pytest

from aidememo_mcp.access import Access
from aidememo_mcp.addresses import LOOPBACK, listen
from aidememo_mcp.http import HttpBridge
from aidememo_mcp.remote.profiles import login
from aidememo_store.base.caller import Caller
from aidememo_store.store import Store
from tests.mcp.remote.members import BINDINGS, Member
from tests.mcp.remote.proxy import Proxy
from tests.tui.cli.conftest import Cli


@pytest.fixture
def hub(either_database, clock):
    """The server's store."""
    with Store(either_database, clock=clock) as store:
        yield store


@pytest.fixture
def url(hub, tmp_path):
    bindings = tmp_path / "bindings.json"
    bindings.touch(0o600)
    entries = [{"token": t, "source_id": s, "actor_id": a} for t, (s, a) in BINDINGS.items()]
    bindings.write_text(json.dumps(entries))
    listener, address = listen(LOOPBACK, 0, None)
    bridge = HttpBridge(
        hub, Caller(), listener, address, access=Access.chosen(bindings, None, None)
    )
    bridge.start()
    yield f"http://{address.authority}"
    bridge.stop()


@pytest.fixture
def proxy(url):
    with Proxy(url) as running:
        yield running


@pytest.fixture
def member(url, tmp_path, clock):
    """`member("oncall")`. A second `machine` has another store and the same token."""
    with ExitStack() as stack:

        def member(name, machine="laptop", through=None):
            address = through.url if through else url
            profile = login(address, f"token-{name}", name, BINDINGS[f"token-{name}"][0])
            store = stack.enter_context(Store(tmp_path / f"{name}-{machine}.sqlite", clock=clock))
            return stack.enter_context(Member(store, profile))

        yield member


@pytest.fixture
def cli(capsys):
    return Cli(capsys)
