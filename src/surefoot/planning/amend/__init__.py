"""Whole changes to a draft of the project, each of which may touch several documents."""
