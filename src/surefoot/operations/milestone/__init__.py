"""Beginning, auditing and completing a milestone."""
