import pytest

from aidememo_store.digests import keeper


@pytest.fixture(autouse=True)
def patient_reads(monkeypatch):
    """A busy machine must not decide what a read finds."""
    monkeypatch.setattr(keeper, "PATIENCE_SECONDS", 60)
