"""What agents did and what they were told."""
