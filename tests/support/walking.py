"""Walking a queue's stages by hand, and looking at the ledger that this leaves."""

import copy
import itertools
import json

from tests.support import kit

_SESSIONS = itertools.count()


def enter(project, stage, *flags, expect=0):
    project.env["LIFECYCLE_KIT_SESSION_ID"] = f"w{next(_SESSIONS):07}"
    return project.surefoot("stage", "enter", stage, *flags, expect=expect)


def validated(project):
    kit.begin(project, "scope", "build", "validate")
    project.surefoot("verify")
    return project


def clone(project, *options):
    """As CI would have it: with no object that the branch does not need, and no identity."""
    other = copy.copy(project)
    other.root = project.root.with_name(f"clone-{next(_SESSIONS)}")
    project.git("clone", "-q", "--single-branch", *options, project.root.as_uri(), str(other.root))
    other.env = project.env | {"GIT_CONFIG_GLOBAL": "/dev/null"}
    return other


def findings(project, *flags, expect):
    found = project.surefoot("check", "--json", *flags, expect=expect).json["findings"]
    return {(each["severity"], each["code"]) for each in found}


def segments(project):
    """The oldest first."""
    return sorted(project.root.glob(".planning/ledger/*/*.jsonl"), key=lambda path: path.name)


def forge(project, change):
    """`change` gets the type and the data of each event in the latest segment. It may edit them, or say "drop"."""
    path = segments(project)[-1]
    events = [json.loads(line) for line in path.read_text().splitlines()]
    gone = {each["id"] for each in events if change(each["type"], each["data"]) == "drop"}
    kept = (each | {"after": sorted(set(each["after"]) - gone)} for each in events if each["id"] not in gone)
    path.write_text("".join(json.dumps(each) + "\n" for each in kept))


def amend(project):
    project.git("add", "-A")
    project.git("commit", "-q", "--amend", "--no-edit")


def on_main(project, files):
    project.git("switch", "-q", "main")
    project.commit(files)
    project.git("tag", "-f", "base")
