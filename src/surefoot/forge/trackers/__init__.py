"""Tickets in GitHub, Jira and Linear. `protocol.py` has what they share, and `directory.py` finds them."""
