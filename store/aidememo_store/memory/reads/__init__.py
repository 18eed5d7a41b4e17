"""The record of agents' calls, and of which facts they were told."""
