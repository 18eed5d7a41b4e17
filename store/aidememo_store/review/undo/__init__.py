"""Takes changes back, as new changes."""
