"""Snapshot, decide, perform. Start reading at `decide.py`."""
