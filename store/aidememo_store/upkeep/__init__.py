"""Jobs on the whole store: purges, moves of sources, and integrity."""
