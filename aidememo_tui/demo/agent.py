"""The demo's scripted agent. It has no model, but is a real MCP client on the real bridge."""

import json
import threading
from contextlib import suppress
from typing import Any

import anyio
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from aidememo_mcp.addresses import BridgeAddress
from aidememo_tui.demo import SHOP

ACTOR = "scripted-agent"

_FINDINGS = (
    ("note", "Checkout returned errors after the 14:00 deploy: 9 minutes of downtime"),
    ("lesson", "The new health check needs Redis, so a slow Redis restarts healthy pods"),
    ("decision", "Roll back, then make the health check local to the pod"),
)


class ScriptedAgent:
    """Works one ticket and hands it to `oncall`; then answers returns and takes handoffs."""

    def __init__(self, address: BridgeAddress, pause: float) -> None:
        self._address, self._pause = address, pause
        self._client: Client

    def start(self) -> None:
        threading.Thread(target=self._run_until_the_bridge_closes, daemon=True).start()

    def _run_until_the_bridge_closes(self) -> None:
        # The client reports a closed bridge in many ways, and the workbench is gone by then.
        with suppress(Exception):
            anyio.run(self._run)

    async def _run(self) -> None:
        async with httpx2.AsyncClient(headers=self._address.headers, trust_env=False) as http:
            transport = streamable_http_client(self._address.url(SHOP, ACTOR), http_client=http)
            async with Client(transport) as self._client:
                await self._work_a_ticket()
                thanked: set[str] = set()
                while True:
                    await self._read_results(thanked)
                    await self._take_handoffs()

    async def _call(self, tool: str, **arguments: Any) -> Any:
        await anyio.sleep(self._pause)
        result = await self._client.call_tool(f"aidememo_{tool}", arguments)
        return json.loads(getattr(result.content[0], "text", ""))

    async def _work_a_ticket(self) -> None:
        title = "Checkout errors after the deploy"
        session = (await self._call("workflow_start", title=title, source="SHOP-415"))["session_id"]
        for fact_type, content in _FINDINGS:
            about = {"entities": ["Checkout API"], "session_id": session}
            await self._call("fact_add", content=content, fact_type=fact_type, **about)
        await self._call(
            "handoff",
            session=session,
            to_actor="oncall",
            focus="Confirm the rollback, and total this week's downtime",
            done_when="Errors are back to normal and the total is written down",
            dispatch=True,
        )

    async def _read_results(self, thanked: set[str]) -> None:
        for sent in (await self._call("handoff_inbox", action="outbox"))["assignments"]:
            if sent["result"] and sent["result_fact_id"] not in thanked:
                thanked.add(sent["result_fact_id"])
                content = f"Read the result from my outbox: the handoff {sent['outcome']}"
                await self._call("fact_add", content=content, session_id=sent["session_id"])

    async def _take_handoffs(self) -> None:
        for waiting in (await self._call("handoff_inbox"))["assignments"]:
            handoff = {"handoff_id": waiting["handoff_id"]}
            await self._call("handoff_inbox", action="accept", **handoff)
            content = "I read the packet. Being a script, I did none of the work"
            fact = await self._call("fact_add", content=content, session_id=waiting["session_id"])
            result = {"result_fact_id": fact["id"], "outcome": "succeeded"}
            await self._call("handoff_inbox", action="return", **handoff, **result)
