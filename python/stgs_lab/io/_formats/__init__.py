"""One module per file format. Each makes a `Table`, and `_detection` chooses among them."""
