"""Query lines that a person keeps by name."""
