"""`memory.behavior`."""

from aidememo_agent.client import AideMemoClient


class Behavior:
    def __init__(self, client: AideMemoClient) -> None:
        self._client = client
