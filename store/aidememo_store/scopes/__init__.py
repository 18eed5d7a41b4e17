"""Who sees what: the visibility predicate, known actors and repositories' sources."""
