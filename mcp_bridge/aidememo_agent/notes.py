"""`memory.notes`."""

from aidememo_agent.client import AideMemoClient


class Notes:
    def __init__(self, client: AideMemoClient) -> None:
        self._client = client
