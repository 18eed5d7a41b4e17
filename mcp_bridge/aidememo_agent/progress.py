"""`memory.progress`."""

from aidememo_agent.client import AideMemoClient


class Progress:
    def __init__(self, client: AideMemoClient) -> None:
        self._client = client
