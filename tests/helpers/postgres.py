"""A throw-away PostgreSQL cluster on loopback, made with this machine's binaries."""

import os
import shutil
import socket
import subprocess
import tempfile
from functools import cached_property
from itertools import count
from pathlib import Path

import psycopg
import pytest

from aidememo_store.base.location import DatabaseUrl
from aidememo_store.store import Store

PASSWORD = "s3cret-of-the-cluster"
# PostgreSQL refuses to run as root.
_OWNER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None


def binaries():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).parent


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, durable=False):
        if not binaries():
            pytest.skip("PostgreSQL's initdb is not installed")
        self.port, self._numbers = free_port(), count()
        self._folder = Path(tempfile.mkdtemp(prefix="aidememo-postgres-"))
        (self._folder / "password").write_text(PASSWORD)
        if _OWNER:
            shutil.chown(self._folder, _OWNER)
        setup = "--no-sync", "-E", "UTF8", "--locale=C", "-A", "password", "--pwfile=password"
        self._run("initdb", "-U", "memo", *setup)
        with (self._folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"port = {self.port}\nunix_socket_directories = ''\n")
            settings.write(f"listen_addresses = '127.0.0.1'\nfsync = {durable}\n")
        self.start()

    @cached_property
    def _empty_store(self):
        self.sql("CREATE DATABASE empty_store")
        Store(self.url("empty_store")).close()
        return "empty_store"

    def url(self, database):
        return DatabaseUrl(f"postgresql://memo:{PASSWORD}@127.0.0.1:{self.port}/{database}")

    def new_database(self, template=None):
        name = f"test_{next(self._numbers)}"
        self.sql(f"CREATE DATABASE {name} TEMPLATE {template or self._empty_store}")
        return self.url(name)

    def drop(self, url):
        self.sql(f"DROP DATABASE {str(url).rpartition('/')[2]} WITH (FORCE)")

    def sql(self, statement):
        with psycopg.connect(self.url("postgres").with_password, autocommit=True) as connection:
            connection.execute(statement)

    def start(self):
        self._run("pg_ctl", "start", "--log", "log")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode", "immediate")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)

    def _run(self, program, *words):
        command = [binaries() / program, "-D", "data", *words]
        subprocess.run(command, cwd=self._folder, user=_OWNER, check=True, capture_output=True)
