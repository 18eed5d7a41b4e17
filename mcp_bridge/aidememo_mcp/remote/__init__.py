"""Remote profiles: handoffs that live on a team's server. Both ends of the wire are here."""
