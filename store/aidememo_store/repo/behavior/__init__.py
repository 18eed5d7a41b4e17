"""The behavior map: what a repository's users and callers depend on."""
