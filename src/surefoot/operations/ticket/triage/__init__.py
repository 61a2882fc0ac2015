"""Ordering a batch of tickets."""
