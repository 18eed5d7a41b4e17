from aidememo_mcp.budget import REPLY_BYTES
from aidememo_mcp.connection import Connection
from aidememo_mcp.remote.team_client import TeamClient
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.base.caller import Caller

BINDINGS = {
    "token-codex": ("shop", "codex"),
    "token-oncall": ("shop", "oncall"),
    "token-bob": ("shop", "bob"),
    "token-rival": ("bank", "codex"),
    "token-rival-oncall": ("bank", "oncall"),
}


class Member:
    """An agent with a remote profile. Its own source is not the project's."""

    def __init__(self, store, profile):
        self.store = store
        self.team = TeamClient.of(profile, store.location)
        self.http = self.team.client
        self.connection = self.connect()

    def restart(self):
        self.connection.accepted.close()
        self.connection = self.connect()

    def connect(self):
        return Connection(self.store, Caller("my-repo"), REPLY_BYTES, "stdio", self.team)

    def __call__(self, tool, /, **arguments):
        return self.connection.call(TOOLS[f"aidememo_{tool}"], arguments)

    def act(self, action, handoff_id=None, **arguments):
        return self("handoff_inbox", action=action, handoff_id=handoff_id, **arguments)

    def remember(self, content, **arguments):
        return self("fact_add", content=content, **arguments)["id"]

    def start(self, title="Fix Redis timeout"):
        return self("workflow_start", title=title)["session_id"]

    def send(self, session=None, to="oncall", **arguments):
        session = session or self.start()
        return self("handoff", session=session, to_actor=to, dispatch=True, **arguments)

    def finish(self, handoff_id, text="p99 is 180 ms", outcome="succeeded"):
        return self.act("return", handoff_id, result_fact_id=self.remember(text), outcome=outcome)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
