"""How far a session's work has come: its checkpoint and its feature gates."""
