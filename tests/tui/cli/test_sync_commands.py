"""`sync pull` and `sync status`, against a real server on loopback."""

import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from aidememo_mcp import syncing
from aidememo_mcp.addresses import LOOPBACK, listen
from aidememo_mcp.http import HttpBridge
from aidememo_mcp.remote.profiles import login
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Unavailable
from aidememo_store.store import Store
from tests.helpers.servers import Server
from tests.helpers.support import AIDEMEMO, ANYONE, add

TOKEN = "--token", "admin"


@pytest.fixture
def team(tmp_path, agent):
    with Store(tmp_path / "team.sqlite") as opened:
        add(opened, agent, "Of the shop", entities=["Redis"])
        add(opened, Caller("blog"), "Of the blog")
        yield opened


@pytest.fixture
def url(team):
    bridge = HttpBridge(team, Caller(), *listen(LOOPBACK, 0, "admin"))
    bridge.start()
    yield f"http://{bridge.address.authority}"
    bridge.stop()


def held(store):
    return {(fact.source_id, fact.content) for fact in store.facts.newest(ANYONE)}


def test_a_pull_takes_every_source_page_by_page_and_then_only_the_news(cli, store, team, url):
    first = cli.json("sync", "pull", f"{url}/", *TOKEN, "--limit", 1)
    assert (first["facts_inserted"], first["iterations"], first["url"]) == (2, 4, url)
    assert held(store) == held(team)
    add(team, ANYONE, "Later")
    later = cli.json("sync", "pull", url, *TOKEN)
    assert (later["facts_inserted"], later["facts_skipped"]) == (1, 0)
    [remote] = cli.json("sync", "status", url)["remotes"]
    assert (remote["url"], remote["fact"]) == (url, later["cursor_fact"])
    assert cli("sync", "status").startswith(f"{url}\tall\t")
    assert cli.json("sync", "status", "https://other.example")["remotes"] == []


def test_a_source_is_pulled_alone_when_the_flag_names_it(cli, store, team, url):
    cli("sync", "pull", url, *TOKEN, "--source-id", "blog")
    assert held(store) == {("blog", "Of the blog")}
    cli("sync", "pull", url, *TOKEN)
    assert held(store) == held(team)


def test_the_token_comes_from_the_flag_the_file_the_variable_or_the_login(
    cli, url, tmp_path, monkeypatch
):
    assert "administrator's token" in cli.error("sync", "pull", url)
    login(url, "admin")
    cli("sync", "pull", url)
    monkeypatch.setenv("AIDEMEMO_MCP_AUTH_TOKEN", "wrong")
    assert "does not accept" in cli.error("sync", "pull", url)
    (file := tmp_path / "token").touch(0o600)
    file.write_text("admin\n")
    cli("sync", "pull", url, "--token-file", file)
    cli.error("sync", "pull", url, "--token-file", file, "--token", "wrong")


def test_a_redirect_is_not_followed(cli, store, url):
    class Moved(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(307)
            self.send_header("Location", url + self.path)
            self.end_headers()

    with HTTPServer((LOOPBACK, 0), Moved) as moved:
        threading.Thread(target=moved.handle_request).start()
        old = f"http://{LOOPBACK}:{moved.server_port}"
        assert "redirect" in cli.error("sync", "pull", old, *TOKEN)
    assert held(store) == set()


@pytest.mark.parametrize(
    ("address", "warned"),
    [("http://team.example", True), ("https://team.example", False), ("http://localhost", False)],
)
def test_a_token_on_plain_http_to_another_machine_is_pointed_out(cli, monkeypatch, address, warned):
    def unplugged(*_):
        raise Unavailable("this test opens no connection")

    monkeypatch.setattr(syncing, "pull", unplugged)
    assert ("unencrypted" in cli.run("sync", "pull", address, *TOKEN).err) == warned


@pytest.mark.slow
def test_a_watch_outlasts_a_restart_of_the_server(store, team):
    with Server(team.location) as server:
        command = [AIDEMEMO, "-s", store.location, "-j", "sync", "pull", server.url, "--watch=0.1"]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **streams) as watch:
            try:
                assert json.loads(watch.stdout.readline())["facts_inserted"] == 2
                server.kill()
                assert "Trying again" in watch.stderr.readline()
                add(team, ANYONE, "Written during the outage")
                server.start()
                assert json.loads(watch.stdout.readline())["facts_inserted"] == 1
            finally:
                watch.kill()
