"""A table's cells and columns, whatever format it came from."""
