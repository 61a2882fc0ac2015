"""Tickets: reading, ordering and working on them, and telling the tracker."""
