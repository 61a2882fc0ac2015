"""Roles, their briefs and results, and the programs that play them."""
