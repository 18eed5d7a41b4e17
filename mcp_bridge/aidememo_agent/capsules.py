"""`memory.kb`."""

from aidememo_agent.client import AideMemoClient


class Capsules:
    def __init__(self, client: AideMemoClient) -> None:
        self._client = client
