"""A reader for each agent's transcripts."""
