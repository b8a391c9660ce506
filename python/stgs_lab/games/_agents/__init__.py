"""The speaker, the listener, their layers, and the C++ that serves them."""
