"""A team's server and its members: remote handoffs and replicas."""
