"""A project's feed, and the replicas that mirror it for one bound token."""
