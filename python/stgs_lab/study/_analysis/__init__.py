"""From a table of runs to tests, and the report's sections."""
