"""Node, with the workspaces of npm, Yarn, Bun and pnpm."""

import json
import re

from surefoot.base.loose import parse_yaml, table
from surefoot.config.detect import workspaces
from surefoot.config.detect.folder import Folder, Guess

MANIFESTS: tuple[str, ...] = ("package.json",)

_SCRIPTS: tuple[str, ...] = ("test", "lint", "typecheck")
_PNPM_WORKSPACE = "pnpm-workspace.yaml"
_SETUPS = {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install",
    "bun.lock": "bun install",
    "bun.lockb": "bun install",
    "package-lock.json": "npm ci",
    _PNPM_WORKSPACE: "pnpm install --no-lockfile",
}
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_RUNS_THE_MEMBERS = re.compile(
    r"(?:turbo|lerna|nx|yarn workspaces|(?:npm|pnpm|bun) (?:[^&;|]* )?(?:--workspaces|-ws|-r|--recursive))(?: [^&;|]*)?"
)


def members(folder: Folder) -> list[str]:
    if _PNPM_WORKSPACE in folder.files:
        return workspaces.of_pnpm(folder.data(_PNPM_WORKSPACE, parse_yaml))
    return workspaces.of_package_json(folder.data("package.json", json.loads))


def guess(folder: Folder, workspace: Folder | None) -> Guess | None:
    if "package.json" not in folder.files:
        return None
    manifest, installed = folder.data("package.json", json.loads), (workspace or folder).files
    setup = next((command for lock, command in _SETUPS.items() if lock in installed), "npm install --no-package-lock")
    manager, scripts = setup.split()[0], {name: str(script) for name, script in table(manifest, "scripts").items()}
    checks = {name: f"{manager} run {name}" for name in _SCRIPTS if name in scripts}
    if "no test specified" in scripts.get("test", ""):
        del checks["test"]
    elif "test" in checks and manager != "bun":
        checks["test"] = f"{manager} test"
    needs = {name for key in _DEPENDENCIES for name in table(manifest, key)}
    return Guess(
        checks,
        setup if (needs or members(folder)) and not workspace else None,
        str(manifest.get("name", "")),
        needs,
        shared=("package.json", "tsconfig*.json", *_SETUPS),
        delegated=[name for name in checks if _RUNS_THE_MEMBERS.fullmatch(scripts[name])],
    )
