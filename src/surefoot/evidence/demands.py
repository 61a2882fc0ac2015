"""The checks that a project asks for, outside a run."""

import re
from pathlib import Path

from msgspec.structs import replace

from surefoot.base.disk import Disk
from surefoot.base.repository import Repository
from surefoot.config import detect, settings
from surefoot.config.layers import Config
from surefoot.config.settings import Settings
from surefoot.evidence.checks import Check
from surefoot.evidence.events import Receipt
from surefoot.planning.verify import relocated


def configured(files: Disk, workstream: str | None = None) -> Settings:
    return settings.of(Config(files, workstream), is_past=True)


def completed(project: Settings, repo: Repository) -> Settings:
    """With the checks that the checkout's files suggest, if none are configured."""
    if project.checks is not None:
        return project
    found = detect.detect(repo)
    return replace(project, checks=dict(found.checks), setup=project.setup or found.setup)


def local_checks(project: Settings, root: Path) -> list[Check]:
    """Each command once, but for those that are left to CI."""
    named = (Check(name, replace(spec, run=relocated(spec.run, root))) for name, spec in project.project_checks.items())
    return [check for check in {check.command: check for check in named}.values() if check.spec.when != "ci"]


def is_of(receipt: Receipt, check: Check) -> bool:
    """A command that names its author's folders was recorded without them, and so is known by its name."""
    names_a_folder = re.search(r"""(?:^|[\s"'=])/(?!dev/)[\w.-]+/""", check.command)
    return receipt.command == check.command or bool(names_a_folder and receipt.name == check.name)
