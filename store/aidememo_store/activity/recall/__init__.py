"""What an agent is told when it starts work: context, topic queries and the profile."""
