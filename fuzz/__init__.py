"""Fuzzing of Surefoot's own parsers: `python -m fuzz --help`."""
