"""What every audit returns, besides the fields of its own file."""

from surefoot.agents.results import Review


class Audited(Review):
    pass
