"""Plots and self-contained HTML pages. Private: the commands are its interface."""
