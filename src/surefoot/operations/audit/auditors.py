"""Having auditors look at the present code, unless they have already."""

import shutil
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from surefoot.agents import permissions
from surefoot.agents.audit_results import Audited
from surefoot.agents.brief import Brief, Material
from surefoot.agents.errand import Answer, Errand
from surefoot.agents.specialists import Specialist
from surefoot.base.errors import listing
from surefoot.base.text import digest, one_line
from surefoot.engine.iteration import Iteration
from surefoot.evidence import code, demands
from surefoot.evidence.events import Defect
from surefoot.evidence.events.audits import AuditReported, Unexamined
from surefoot.operations import errands, material
from surefoot.operations.audit import results
from surefoot.operations.audit.record import Open, Record
from surefoot.operations.audit.scope import Extent
from surefoot.operations.session import Session


class Commission(NamedTuple):
    """One audit that is wanted."""

    role: Specialist
    extent: Extent
    background: list[Material]
    basis: str


def commission(session: Session, role: Specialist, extent: Extent) -> Commission:
    background = material.gather(session.repo, role.material, extent.commit)
    setting = msgspec.json.encode([extent.scope, session.settings.qa if role.server else None]).decode()
    told = (each.text for each in (*background, *extent.material))
    basis = digest(role.name, role.digest, code.tree(session.repo.git, extent.commit), setting, *told)
    return Commission(role, extent, background, basis)


def hear(session: Session, iteration: Iteration, wanted: Sequence[Commission]) -> None:
    """Side by side. Each report is put on record, whatever becomes of the others."""
    record = Record(session.iterations)
    owed = [each for each in wanted if not record.audit(each.basis, iteration)]
    # One that has answered stays among them, or the others would be taken for a new set and begin again.
    asked = [each for each in wanted if each in owed or errands.kept(iteration, each.basis)]
    for role in (each.role for each in owed if each.role.path and each.role.grants):
        session.display.notice(f"{role.path} lets its agent {listing(role.grants)}")
    session.outfit.choose_cast()
    earlier = {each.basis: [one.defect for one in open_findings(session, record, each)] for each in asked}
    answers = errands.ask_all(session, iteration, [_errand(session, each, earlier[each.basis]) for each in asked])
    for each, answer in zip(asked, answers, strict=True):
        if answer and each in owed:
            iteration.record(_reported(session, each, answer, earlier[each.basis]))


def open_findings(session: Session, record: Record, wanted: Commission) -> list[Open]:
    """Those of its kind that lie in its scope, or that an audit of that scope has made."""
    extent = wanted.extent
    found = record.open(session.repo.git, extent.commit, session.branch)
    of_kind = (each for each in found if each.defect.by == wanted.role.word)
    return [each for each in of_kind if extent.scope in each.scopes or extent.covers(each.defect.file)]


def _errand(session: Session, wanted: Commission, earlier: Sequence[Defect]) -> Errand:
    role, git = wanted.role, session.repo.git
    checks = _checks(session) if role.checks else []
    facts = {
        "is_narrowed": wanted.extent.files is not None,
        "has_earlier": bool(earlier),
        "checks": checks,
        "programs": [name for name in dict.fromkeys(each.split()[0] for each in role.allow) if shutil.which(name)],
    }
    told = Material("Earlier findings", "\n".join(map(str, earlier)), "essential", "earlier auditors")
    return Errand(
        role,
        wanted.basis,
        Brief(facts, wanted.background, [*wanted.extent.material, told]),
        lambda answer: results.faults(git, answer.commit, _result(role, answer), answer.documents, earlier),
        wanted.extent.commit,
        runs_code=role.checks,
        allow=[*role.allow, *permissions.runners(checks)],
        serves=role.server,
    )


def _checks(session: Session) -> list[str]:
    """Those that are not configured are guessed. A `setup` is not: nobody expects an audit to install packages."""
    return [check.run for check in demands.completed(session.settings, session.repo).project_checks.values()]


def _result(role: Specialist, answer: Answer) -> Audited:
    result = answer.result(role.result)
    assert isinstance(result, Audited)
    return result


def _reported(session: Session, wanted: Commission, answer: Answer, earlier: Sequence[Defect]) -> AuditReported:
    role, result = wanted.role, _result(wanted.role, answer)
    found = results.read(result, role.word, earlier, Record(session.iterations).last_number)
    if role.server and session.settings.qa.server and not answer.visited:
        why = f"no request reached `qa.server`; `surefoot log {answer.step}` shows whether it started"
        found.not_examined.append(Unexamined("the running product", why))
    return AuditReported(
        kind=role.word,
        scope=wanted.extent.scope,
        commit=answer.commit,
        tree=code.tree(session.repo.git, answer.commit),
        branch=session.branch,
        basis=wanted.basis,
        step=answer.step,
        summary=one_line(result.summary, 600),
        details=role.own(result),
        **found._asdict(),
    )
