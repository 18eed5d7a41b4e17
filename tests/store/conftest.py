import pytest


@pytest.fixture
def location(either_database):
    """Every test of the store runs on both databases."""
    return either_database
