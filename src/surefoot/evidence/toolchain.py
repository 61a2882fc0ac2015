"""Reading a toolchain from a plan, and showing one to the person who is to approve it."""

import msgspec

from surefoot.base.errors import BadInput
from surefoot.evidence.events import Toolchain
from surefoot.planning.plan import Plan


def of_plan(plan: Plan) -> Toolchain | None:
    try:
        return msgspec.convert(plan.head.get("toolchain"), Toolchain) if "toolchain" in plan.head else None
    except msgspec.ValidationError as error:
        remedy = 'write it as toolchain: {setup: "npm install", checks: {test: "npm test"}, allow: ["npx tsc"]}'
        line = plan.head.line("toolchain")
        raise BadInput("bad-plan", f"`toolchain` cannot be used: {error}", remedy, path=plan.path, line=line) from error


def lines(toolchain: Toolchain) -> list[str]:
    return [
        *(f"set-up: {command}" for command in filter(None, [toolchain.setup])),
        *(f"check {name}: {command}" for name, command in toolchain.checks.items()),
        *(f"agents may run: {prefix}" for prefix in toolchain.allow),
    ]
