"""`memory.runs`."""

from aidememo_agent.client import AideMemoClient


class Runs:
    def __init__(self, client: AideMemoClient) -> None:
        self._client = client
