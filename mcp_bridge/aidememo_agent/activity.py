"""`memory.activity`."""

from aidememo_agent.client import AideMemoClient


class Activity:
    def __init__(self, client: AideMemoClient) -> None:
        self._client = client
