"""Where work is built, and how it gets from there onto the user's branch."""
