"""Pull requests and their checks."""
