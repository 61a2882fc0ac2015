"""The targets of a Makefile."""

import re

from surefoot.config.detect.folder import Folder, Guess


def guess(folder: Folder) -> Guess:
    text = "".join(folder.text(name) for name in ("GNUmakefile", "Makefile", "makefile") if name in folder.files)
    targets = {name for rule in re.findall(r"^([\w. -]+):(?!:?=)", text, re.M) for name in rule.split()}

    def first(*names: str) -> str | None:
        return next((f"make {name}" for name in names if name in targets), None)

    checks = {"test": first("test", "check"), "lint": first("lint")}
    return Guess({name: command for name, command in checks.items() if command}, first("setup", "deps", "bootstrap"))
