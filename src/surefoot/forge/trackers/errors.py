"""How a tracker fails. None of these holds a token."""

from surefoot.base.errors import BadInput, Paused, Refused, SurefootError, moment


class TrackerError(SurefootError):
    pass


class NotSetUp(TrackerError, BadInput):
    def __init__(self, message: str, help: str) -> None:
        super().__init__("tracker-not-set-up", message, help)


class BadReference(TrackerError, BadInput):
    def __init__(self, message: str, help: str) -> None:
        super().__init__("bad-ticket", message, help)


class NotFound(TrackerError, BadInput):
    def __init__(self, tracker: str, what: str) -> None:
        message = f"{tracker} does not have {what}, or does not show it to this account"
        super().__init__("no-such-ticket", message, "check the spelling, and that the account can open it")


class LoggedOut(TrackerError, Paused):
    def __init__(self, message: str, help: str) -> None:
        super().__init__("login", message, help)


class Throttled(TrackerError, Paused):
    def __init__(self, tracker: str, resets_at: float | None) -> None:
        when = moment(resets_at + 59) if resets_at else "in a minute or more"
        super().__init__("rate-limit", f"{tracker}'s rate limit is reached", f"run the same command {when}")
        self.resets_at = resets_at


class Declined(TrackerError, Refused):
    """The tracker understood, said no, and changed nothing."""

    def __init__(self, tracker: str, said: str, help: str = "see that the account may do this there") -> None:
        super().__init__("tracker-refused", f"{tracker} refused: {said}", help)


class Unavailable(TrackerError, Refused):
    """There was no answer that could be read, and nothing was changed."""

    def __init__(self, tracker: str, why: str, help: str = "run the same command later") -> None:
        super().__init__("tracker-unreachable", f"{tracker} gave no usable answer: {why}", help)


class Unconfirmed(TrackerError, Refused):
    """A write may or may not have been made. Read before you write again."""

    def __init__(self, tracker: str, why: str) -> None:
        message = f"{tracker} did not confirm a change, which it may have made: {why}"
        super().__init__("tracker-unconfirmed", message, f"look in {tracker} before you make the change again")
