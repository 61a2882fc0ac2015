"""Go. `./...` stops at another module, so each has its own checks."""

import re

from surefoot.config.detect.folder import Folder, Guess

MANIFESTS: tuple[str, ...] = ("go.mod",)


def members(folder: Folder) -> list[str]:
    """The modules of a `go.work` are each set up by themselves."""
    return []


def guess(folder: Folder, workspace: Folder | None) -> Guess | None:
    if "go.mod" not in folder.files:
        return None
    checks = {"test": "go test -v ./...", "lint": "go vet ./..."}
    if (folder.path or folder.below) and not folder.matching("*_test.go"):
        del checks["test"]
    text = folder.text("go.mod")
    name = re.search(r'^module\s+"?([^\s"]+)', text, re.M)
    return Guess(checks, "go mod download", name[1] if name else "", re.findall(r"(\S+) v\d", text))
