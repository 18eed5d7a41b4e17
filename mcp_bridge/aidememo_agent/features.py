"""`memory.features`."""

from aidememo_agent.client import AideMemoClient


class Features:
    def __init__(self, client: AideMemoClient) -> None:
        self._client = client
