"""Votes and curation."""

from aidememo_agent.client import AideMemoClient


class CurationMethods:
    client: AideMemoClient
