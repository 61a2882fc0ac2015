"""The jobs that rounds consist of: each one's role, and the documents that it owes."""

MAPPERS = {
    "map-stack": ("STACK.md", "INTEGRATIONS.md"),
    "map-architecture": ("ARCHITECTURE.md", "STRUCTURE.md"),
    "map-practice": ("CONVENTIONS.md", "TESTING.md"),
    "map-concerns": ("CONCERNS.md",),
}
RESEARCHERS = {
    f"research-{topic}": f"{topic.upper()}.md" for topic in ("stack", "features", "architecture", "pitfalls")
}
STEER, SEED, SCOUT = "steer", "seed", "scout"
SCOPE, ALIGN, CLOSE = OF_QUEUE = "scope", "align", "close"
"""The rounds of a queue's iteration, whatever its stages are called. Each is also the job of its one agent."""
AGENDA, WITNESS = BY_CODE = "agenda", "witness"
"""The jobs that come before that agent's: finding what there is to settle, and running its commands."""
UNWAIVABLE = ("output", "structure", "cycle", "roadmap", "course", "findings")
"""With a finding of one of these gates, the papers could not be installed or built."""

_REVIEW = "review-"
_ROLES = {
    **dict.fromkeys(MAPPERS, "mapper"),
    **dict.fromkeys(RESEARCHERS, "researcher"),
    "interview": "interviewer",
    "synthesis": "synthesizer",
    "roadmap": "roadmapper",
    "discuss": "advisor",
    "assume": "analyst",
    "ui": "ui-designer",
    "research": "phase-researcher",
    STEER: "navigator",
    "plan": "planner",
    "brief": "architect",
    "check": "plan-checker",
    SEED: "distiller",
    SCOUT: "scout",
    SCOPE: "scoper",
    ALIGN: "aligner",
    CLOSE: "closer",
}


def review(host: str) -> str:
    return _REVIEW + host


def reviewer_of(job: str) -> str | None:
    """The host, if the job is that of one of `--reviewers`."""
    return job.removeprefix(_REVIEW) if job.startswith(_REVIEW) else None


def is_critic(job: str) -> bool:
    return job == "check" or job.startswith(_REVIEW)


def errand(role: str, number: int) -> str:
    """Of the role's errands in one round."""
    return role if number == 1 else f"{role}+{number}"


def role_of(job: str, *, is_errand: bool = False) -> str:
    return job.partition("+")[0] if is_errand else _ROLES["check" if is_critic(job) else job]


def is_dispensable(job: str) -> bool:
    return is_critic(job) or job in (*RESEARCHERS, "synthesis", "interview", "research", "ui")
