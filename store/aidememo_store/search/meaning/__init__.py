"""Search by meaning: the embedding model, stored vectors and the worker that fills them in."""
