"""What is remembered: facts, entities, sessions and sources, with their keyword index."""
