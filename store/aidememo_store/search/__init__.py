"""One analyzer, one index and one ranking."""
