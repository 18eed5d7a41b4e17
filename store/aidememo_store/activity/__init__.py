"""What happened, and what an agent is told of it."""
