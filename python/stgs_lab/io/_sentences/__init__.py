"""A table becomes a corpus's sentences."""
