"""Lists the sources, and follows their renames."""
