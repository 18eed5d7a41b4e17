"""What happened, by day, month and year, and the patterns in it."""
