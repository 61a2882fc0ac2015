"""Errors, text, git, processes and the shell."""
