"""What audits have to say before work is shipped."""

from collections.abc import Collection

from surefoot.base.errors import Refused, listing
from surefoot.operations.audit.record import Record
from surefoot.operations.session import Session


def require_none_critical(session: Session, changed: Collection[str]) -> None:
    """An audit is of the whole project, so a finding in a file that the work leaves alone does not hold it up."""
    found = Record(session.iterations).open(session.repo.git, session.repo.tip(session.branch), session.branch)
    critical = [each.defect for each in found if each.defect.severity == "critical"]
    if own := [each for each in critical if each.file in changed]:
        kinds = " ".join(sorted({each.by for each in own}))
        raise Refused(
            "findings",
            f"an audit has open critical findings in this work: {listing([str(each) for each in own], 3)}",
            f"`surefoot audit {kinds}` once they are mended; --fix has that done, and --again asks afresh",
        )
    if critical:
        session.display.notice(f"outside this work, critical findings are open: {listing([e.id for e in critical])}")
