"""Asking a specialist, and landing what it writes."""
