"""What belongs to a repository: checkouts, notes, the behavior map and documents."""
