"""What a person has yet to look at. It never holds an agent's write back."""
