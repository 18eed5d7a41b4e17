"""Sessions as they are stored, and the facts on them."""
