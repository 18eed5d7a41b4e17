"""The code that facts cite, and what has happened to it since."""
