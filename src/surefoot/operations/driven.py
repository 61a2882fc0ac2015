"""The commands whose steps `next` can hand out."""

from typing import Literal

Driven = Literal[
    "new", "map", "discuss", "plan", "run", "steer", "do", "accept", "review", "verify", "ship",
    "ticket", "goal", "debug", "audit", "ask", "context", "milestone",
]  # fmt: skip
