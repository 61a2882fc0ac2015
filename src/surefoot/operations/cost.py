"""What agents have cost: one row for each call in any ledger, and totals. None is unknown, which is not zero."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from surefoot.base.disk import PLANNING, Disk
from surefoot.base.repository import Repository
from surefoot.base.text import count, duration, one_line
from surefoot.engine import routes
from surefoot.engine.iteration import Iteration, load_all
from surefoot.evidence import places
from surefoot.evidence.events import AgentFinished, AgentStarted, Moved, Usage
from surefoot.evidence.ledger import Event
from surefoot.evidence.published import Book

Dimension = Literal["phase", "role", "model", "developer", "kind", "iteration", "plan", "host", "day"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)


class Call(NamedTuple):
    at: str
    """When it began, in UTC."""
    iteration: str
    kind: str
    """The iteration's route."""
    subject: str
    phase: str | None
    """None outside a phase, as `plan` is for a call that is about no single plan."""
    plan: str | None
    step: str
    role: str | None
    host: str | None
    model: str | None
    developer: str | None
    tokens: int | None
    cost_usd: float | None
    seconds: float | None

    @property
    def day(self) -> str:
        return datetime.fromisoformat(self.at).astimezone().date().isoformat()


class Total(NamedTuple):
    """Sums of what is known, each with the number of calls for which it is not."""

    calls: int
    tokens: int | None
    cost_usd: float | None
    seconds: float | None
    tokens_unknown: int
    cost_unknown: int
    seconds_unknown: int

    @classmethod
    def of(cls, usages: Sequence[Usage], seconds: Iterable[float | None]) -> "Total":
        """Each has one item for each call."""
        spent, timed = sum(usages, Usage()), [each for each in seconds if each is not None]
        return cls(
            calls=len(usages),
            tokens=spent.tokens,
            cost_usd=spent.cost_usd,
            seconds=round(sum(timed), 3) if timed else None,
            tokens_unknown=sum(each.tokens is None for each in usages),
            cost_unknown=sum(each.cost_usd is None for each in usages),
            seconds_unknown=len(usages) - len(timed),
        )

    @property
    def money(self) -> str:
        return self._known(str(Usage(cost_usd=self.cost_usd)), self.cost_unknown)

    @property
    def token_count(self) -> str:
        return self._known(f"{self.tokens or 0:,}", self.tokens_unknown)

    @property
    def time(self) -> str:
        return self._known(duration(self.seconds or 0), self.seconds_unknown)

    @property
    def gaps(self) -> list[str]:
        """What the sums leave out."""
        missing = {"Tokens are": self.tokens_unknown, "Money is": self.cost_unknown, "Time is": self.seconds_unknown}
        return [
            f"{what} unknown for {calls} of {count(self.calls, 'call')}." for what, calls in missing.items() if calls
        ]

    def _known(self, amount: str, unknown: int) -> str:
        return "unknown" if unknown == self.calls else f"at least {amount}" if unknown else amount


def calls(repo: Repository, iterations: Iterable[Iteration] | None = None) -> list[Call]:
    """The earliest first. Pass `iterations` if they are loaded already."""
    publishers = _Publishers(repo)
    found = (_calls_of(each, publishers) for each in (load_all(repo) if iterations is None else iterations))
    return sorted((call for each in found for call in each), key=lambda call: call.at)


def since(rows: Iterable[Call], moment: datetime) -> list[Call]:
    return [row for row in rows if datetime.fromisoformat(row.at) >= moment]


def total(rows: Sequence[Call]) -> Total:
    return Total.of([Usage(row.tokens, row.cost_usd) for row in rows], (row.seconds for row in rows))


def totals(rows: Iterable[Call], by: Dimension) -> dict[str | None, Total]:
    """Sorted by name, with None last."""
    groups: defaultdict[str | None, list[Call]] = defaultdict(list)
    for row in rows:
        groups[getattr(row, by)].append(row)
    return {name: total(groups[name]) for name in sorted(groups, key=lambda name: (name is None, name))}


def label(name: str | None, by: Dimension) -> str:
    return name or (f"no {by}" if by in ("phase", "plan") else "unknown")


def _calls_of(iteration: Iteration, publishers: "_Publishers") -> Iterator[Call]:
    history = iteration.history
    phase = _phase_name(history.subject) if history.route == routes.PHASE else None
    for each in _pairs(iteration):
        started, finished = each.started, each.finished
        usage = finished.usage if finished else Usage()
        yield Call(
            at=each.event.at,
            iteration=iteration.uid,
            kind=history.route,
            subject=phase or one_line(history.subject, 80),
            phase=phase,
            plan=each.plan,
            step=each.event.data["step"],
            role=started.role if started else None,
            host=started.host if started else None,
            model=started.model if started else None,
            developer=(started.developer if started else None) or publishers.of(iteration.uid, each.event),
            tokens=usage.tokens,
            cost_usd=usage.cost_usd,
            # Nothing timed a step of the user's own agent, or one that was collected after a crash.
            seconds=(finished.seconds or None) if finished else None,
        )


class _Pair(NamedTuple):
    event: Event
    plan: str | None
    started: AgentStarted | None
    finished: AgentFinished | None


def _pairs(iteration: Iteration) -> list[_Pair]:
    """Each start with its end, if it has one. Two clones may have given a step the same id."""
    pairs: list[_Pair] = []
    begun: defaultdict[tuple[str, bool], list[int]] = defaultdict(list)
    for event in iteration.ledger.events:
        fact = event.fact if event.type in (AgentStarted.type, AgentFinished.type, Moved.type) else None
        if isinstance(fact, Moved):
            pairs = [each._replace(plan=fact.plans.get(each.plan or "", each.plan)) for each in pairs]
        elif isinstance(fact, AgentStarted | AgentFinished):
            waiting = begun[fact.step, event.id in iteration.ledger.local]
            plan = None if fact.stage else fact.plan or None
            if isinstance(fact, AgentStarted):
                waiting.append(len(pairs))
                pairs.append(_Pair(event, plan, fact, None))
            elif waiting:
                index = waiting.pop()
                pairs[index] = pairs[index]._replace(finished=fact)
            else:
                pairs.append(_Pair(event, plan, None, fact))
    return pairs


def _phase_name(folder: str) -> str:
    """With its workstream or past milestone, as phase numbers repeat: `02-auth`, `v1.0/02-auth`."""
    parts = (part for part in folder.split("/") if part not in (PLANNING, "phases", "workstreams", "milestones"))
    return "/".join(parts).replace("-phases/", "/") or "removed"


class _Publishers:
    """Who committed each event, for those that do not name their developer."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._by_event: dict[str, dict[str, str]] = {}

    def of(self, uid: str, event: Event) -> str | None:
        if uid not in self._by_event:
            segments = Book(Disk(self._repo.root)).of(uid).segments
            self._by_event[uid] = {
                each.id: author
                for path, author in self._authors.get(uid, {}).items()
                for each in segments.get(path, ())
            }
        return self._by_event[uid].get(event.id)

    @cached_property
    def _authors(self) -> dict[str, dict[str, str]]:
        """By iteration and segment, the earliest last."""
        shape = ("--format=%x00%an", "--name-only", "--relative", "--no-renames", "--no-show-signature")
        log = self._repo.git.run("log", "--diff-filter=A", *shape, "--", places.FOLDER)
        authors: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for commit in log.stdout.decode(errors="replace").split("\0")[1:]:
            author, *paths = commit.split("\n")
            for path in filter(places.is_segment, paths):
                authors[places.uid_of(path)][path] = author
        return authors
