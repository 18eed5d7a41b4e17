"""The nginx configuration that docs/teams.md prints, with TLS, on loopback."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client

from aidememo_store.base.limits import FACT_BYTES
from aidememo_store.store import Store
from aidememo_tui.cli.running import run
from tests.helpers.postgres import free_port
from tests.helpers.servers import Server
from tests.helpers.support import ANYONE, add
from tests.mcp.agents import Agent

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
MANUAL = Path(__file__).parents[2] / "docs" / "teams.md"

pytestmark = [
    pytest.mark.interop,
    pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl"),
]


@pytest.fixture
def certificate(tmp_path):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem"
    subject = "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), *subject], cwd=tmp_path, check=True, capture_output=True)
    return tmp_path / "fullchain.pem"


@contextmanager
def nginx(folder, server):
    """Only the ports and the certificates' folder differ from the manual. Gives its address."""
    [site], port = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL), free_port()
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
    site = site.replace(":3000", f":{server.port}").replace("/etc/ssl/aidememo", str(folder))
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    alone = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{alone} http {{ access_log access.log; {paths} {site} }}")
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while process.poll() is None:
                with (
                    suppress(ConnectionRefusedError),
                    socket.create_connection(("127.0.0.1", port)),
                ):
                    break
                time.sleep(0.05)
            yield f"https://127.0.0.1:{port}"
        finally:
            process.terminate()


async def test_agents_work_through_it_until_their_token_is_revoked(store, certificate, tmp_path):
    bindings = {"shop-secret": ("shop", "codex"), "blog-secret": ("blog", "claude")}
    trusted = ssl.create_default_context(cafile=certificate)
    headers = {"Authorization": "Bearer shop-secret", "Host": "memory.example.com"}
    with Server(store.location, bindings) as server, nginx(tmp_path, server) as url:
        async with httpx2.AsyncClient(verify=trusted, headers=headers, trust_env=False) as http:
            async with Agent(streamable_http_client(f"{url}/mcp", http_client=http)) as agent:
                # More than nginx takes by default.
                items = [{"content": f"Redis {n} ".ljust(FACT_BYTES, ".")} for n in range(5)]
                await agent.fact_add_many(items=items)
                assert (await agent.search(query="redis"))["total"] == 5
            identity = await http.get(f"{url}/v1/projects/shop/identity")
            assert identity.json()["actor_id"] == "codex"
            assert (await http.get(f"{url}/sync/since")).status_code == 403
            server.bind({"blog-secret": bindings["blog-secret"]})
            assert (await http.get(f"{url}/health")).status_code == 401
        assert "-secret" not in server.log + (tmp_path / "access.log").read_text()


def test_a_sync_checks_the_certificate(store, certificate, tmp_path, monkeypatch, capsys):
    fact_id, copy = add(store, ANYONE, "Travels encrypted"), tmp_path / "copy.sqlite"
    admin = Server(store.location, flags=["--auth-token", "admin"])
    with admin, nginx(tmp_path, admin) as url:
        pull = ["--store", str(copy), "sync", "pull", url, "--token", "admin"]
        assert run(pull) == 1
        assert "certificate" in capsys.readouterr().err
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert run(pull) == 0
    with Store(copy) as pulled:
        assert pulled.facts.get(ANYONE, fact_id).content == "Travels encrypted"
