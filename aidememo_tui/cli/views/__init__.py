"""What records look like as text, for a terminal and for a pipe."""
