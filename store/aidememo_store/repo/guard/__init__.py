"""The edit guard: brings the behavior map up while an agent changes files."""
