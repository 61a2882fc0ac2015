"""Marks that say which hosts the fixture `lab` gives to a test."""

import pytest


def on(*hosts):
    return pytest.mark.parametrize("lab", hosts, indirect=True)


claude, codex = on("claude"), on("codex")
