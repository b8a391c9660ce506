"""A table becomes a language's meanings and messages."""
