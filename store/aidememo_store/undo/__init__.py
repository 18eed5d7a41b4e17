"""Takes changes to facts back, as new changes."""
