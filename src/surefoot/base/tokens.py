"""The tokens of trackers: which variables hold them, who is not given them, and blanking them in text."""

import os
import re

JIRA_CLOUD, JIRA_EMAIL, JIRA_SERVER, LINEAR = "JIRA_API_TOKEN", "JIRA_EMAIL", "JIRA_PERSONAL_TOKEN", "LINEAR_API_KEY"
GITHUB = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
PASSED = "SUREFOOT_PASS_TOKENS"
"""Names those that the project's commands get after all. It is no setting, since a config comes with a clone."""
URL_LOGIN = r"(?<=://)[^/\s@]++(?=@)"
"""A user's name with a password, or a token in the name's place."""

_OWN = (JIRA_CLOUD, JIRA_SERVER, LINEAR)
_ON_TICKETS = "SUREFOOT_ON_TICKETS"
_SECRET_NAME = r"(?i)token|secret|passw|credential|(?:^|_)(?:(?:api)?key|auth|pat)(?:_|$)"
_BLANK = "****"
_SHORTEST = 8
"""A shorter value is a placeholder, and blanking it would garble ordinary words."""


def for_no_program() -> set[str]:
    return _unless_passed(_OWN)


def for_git_alone() -> set[str]:
    """Git may log in with GitHub's. Outside work on tickets they are the user's own affair: a `setup` may need one."""
    return _unless_passed(GITHUB) if _ON_TICKETS in os.environ else set()


def begin_work_on_tickets() -> None:
    """From here on, agents read what strangers wrote. It holds for the Surefoot processes that this one starts."""
    os.environ[_ON_TICKETS] = "1"


def _unless_passed(names: tuple[str, ...]) -> set[str]:
    return set(names) - set(re.findall(r"\w+", os.environ.get(PASSED, "")))


def value(name: str) -> str:
    return os.environ.get(name, "").strip()


def jira_basic() -> str:
    import base64

    return base64.b64encode(os.fsencode(f"{value(JIRA_EMAIL)}:{value(JIRA_CLOUD)}")).decode()


def known() -> list[str]:
    """Also as Markdown and addresses spell them. The longest first, since one may hold another."""
    found = {token for name in (*_OWN, *GITHUB) if len(token := value(name)) >= _SHORTEST}
    found |= {spelt for token in found for spelt in (token.replace("_", r"\_"), token.replace("=", "%3D"))}
    return sorted(found | ({jira_basic()} if value(JIRA_CLOUD) else set()), key=len, reverse=True)


def secrets_in_environment() -> list[str]:
    """The known tokens and, for text that leaves this machine, the value of any variable that is named like one."""
    values = [value(name) for name in os.environ if re.search(_SECRET_NAME, name)]
    found = {part for each in values for part in (each, *each.splitlines()) if len(part) >= _SHORTEST}
    return sorted(found.union(known()), key=len, reverse=True)


def blanked(text: str, secrets: list[str] | None = None) -> str:
    for token in known() if secrets is None else secrets:
        text = text.replace(token, _BLANK)
    return text
