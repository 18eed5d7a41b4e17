"""The repositories that belong to a source, and how git is asked about them."""
