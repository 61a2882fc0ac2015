"""The sensitive signals: what makes a change Elevated however small it is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from surefoot.base import secret_files, trees
from surefoot.review import kinds
from surefoot.review.edits import Edit


class Topic(NamedTuple):
    name: str
    domain: str | None
    why: str
    words: str = ""
    """Whole words, in the path or in the lines. `checkPassword` and `check_password` are both `check password`."""
    path_words: str = ""
    """Words too common to mean anything in a line."""
    path: str = ""
    code: str = ""
    """Searched for in the lines as they are written."""


TOPICS = (
    Topic(
        "auth",
        "auth",
        "touches who may sign in or what they may do",
        words=r"o?auth[nz2]?|(?:un|re)?authenticat\w+|(?:un)?authori[sz]\w+|log(?:in|out)|sign(?:in|up)|jwt|oidc|saml"
        r"|sso|mfa|totp|rbac|acl|[cx]srf|cors|passw(?:or)?ds?|is (?:admin|staff|superuser)|bearer|set cookie"
        r"|(?:has|check|requires?) (?:role|perm|permissions?)|permission (?:required|classes)"
        r"|(?:access|refresh|session|reset) tokens?|session cookie|row level security",
        path_words=r"permissions?|security|sign (?:in|up)|access control",
        code=r"\b(?:GRANT|REVOKE) [A-Z]|\brole *[!=]==? *['\"]",
    ),
    Topic(
        "crypto",
        "crypto",
        "touches cryptography",
        words=r"crypto(?:graphy)?|(?:en|de)crypt\w*|ciphers?|hmac|[bs]crypt|argon2|pbkdf2|aes|rsa|ecdsa|ed25519|nonce"
        r"|fernet|x509|ssl|tls|(?:verify|check) signature",
    ),
    Topic(
        "secrets",
        "secrets",
        "touches keys or credentials",
        words=r"secrets?|credentials?|(?:api|private|signing|access) ?keys?|api token|keyring",
        path=secret_files.PATTERN,
        code=r"(?:environ|getenv|\benv)\W{1,3}(?:get\W{1,3})?[A-Z_]{1,40}_TOKEN\b",
    ),
    Topic(
        "payments",
        "payments",
        "touches money",
        words=r"payments?|billing|invoices?|refunds?|payouts?|stripe|paypal|braintree|adyen|iban|cvv"
        r"|credit card|card number|charge (?:card|customer)",
        path_words=r"pricing",
        path=r"/checkout/|/checkout\w*\.[jt]sx$",
    ),
    Topic(
        "migration",
        "migrations",
        "changes a database's schema or migrates its data",
        path=r"/(?:migrations?|alembic|db/migrate|flyway|liquibase)/|/schema\.(?:sql|prisma|rb)$|/v\d+__[^/]*\.sql$",
        code=r"(?i:\b(?:alter table|create (?:table|(?:unique )?index)|drop (?:table|column|index|schema))\s+[\w\"`{])"
        r"|\bmodels\.(?:\w{1,30}Field|ForeignKey)\(|\b(?:mapped_column|(?:sa|db)\.Column)\(",
    ),
    Topic(
        "api",
        "api",
        "changes an interface that other programs call",
        path_words=r"openapi|swagger|webhooks?",
        path=r"/(?:api|routes|routers|controllers|endpoints)(?:/|\.\w+$)|/urls\.py$|\.(?:proto|graphql|gql)$",
        code=r"\b(?:app|api|router|bp|blueprint|server)\.(?:route|get|post|put|patch|delete)\(\s*['\"`]/"
        r"|@(?:Get|Post|Put|Patch|Delete|Request)(?:Mapping)?\(|\.HandleFunc\(",
    ),
    Topic(
        "external-service",
        "api",
        "calls another service",
        code=r"\b(?:requests|httpx|axios)\.(?:get|post|put|patch|delete|request)\(|(?<![\w.])(?<!def )fetch\(\s*['\"`]"
        r"|\bawait fetch\(|\burlopen\(|\bboto3\.|\bsmtplib\.|\bhttp\.(?:Get|Post|NewRequest)\(",
    ),
    Topic(
        "pipeline",
        "pipelines",
        "changes a job that can be retried or stop halfway",
        words=r"airflow|celery|kafka|dagster|sidekiq|pyspark|shared task",
        path_words=r"etl|dags|backfill",
        path=r"/(?:pipelines|dbt)/",
    ),
    Topic("smart-contract", "contracts", "changes a smart contract", path=r"\.(?:sol|vy|cairo)$"),
    Topic(
        "personal-data",
        None,
        "touches personal data",
        words=r"ssn|pii|gdpr|social security|date of birth|passport number",
    ),
    Topic(
        "destructive",
        None,
        "deletes data or overwrites history",
        code=r"\brmtree\(|\brm -(?:rf|fr|r)\b|\brmSync\(|\bpush (?:--force|-f)\b|\bdelete_?[mM]any\(|\)\.delete\(\)"
        r"|\bDELETE FROM\b|\bTRUNCATE\s+\w|(?i:\bdelete from \w+(?: where\b|;)|\bupdate \w+ set\b)",
    ),
    Topic(
        "unsafe",
        None,
        "runs or trusts text that could come from outside",
        code=r"(?<![\w.])(?<!def )(?:eval|exec|execSync)\(|\bshell ?= ?True|\bos\.system\(|\bpickle\.loads?\("
        r"|\byaml\.load\(|dangerouslySetInnerHTML|\.innerHTML ?\+?=|\bmark_safe\(|\bverify ?= ?False|\bunsafe \{"
        r"|rejectUnauthorized|\bexecute\(\s*f['\"]|\bquery\(\s*`[^`]{0,200}\$\{|\bcurl [^|\n]{0,200}\| *(?:ba)?sh\b",
    ),
)
CREDENTIAL = Topic("credential", "secrets", "adds what looks like a real key")
UNREAD = Topic("unread", None, "is binary, or too large to search")
_OF_KIND = {
    "ci": Topic("ci", "pipelines", "changes what checks or releases the code"),
    "infrastructure": Topic("infrastructure", None, "changes how the project is deployed"),
    "instructions": Topic("instructions", None, "changes what agents are told or allowed"),
    "dependencies": Topic("dependencies", None, "changes a manifest, a lock file or a submodule"),
}
_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY|AKIA(?!\w{9}EXAMPLE)[0-9A-Z]{16}|gh[pousr]_[A-Za-z0-9]{36}"
    r"|sk_live_\w{16}|xox[bp]-\d{6}|sk-(?:ant|proj)-[\w-]{20}"
)
_WORD = re.compile(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\n")


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(text)).lower()} "


def _has(words: str, text: str) -> bool:
    return bool(words and re.search(f" (?:{words}) ", text))


def _by_path(path: str) -> list[Topic]:
    words, place = _words(path), f"/{path.lower()}"
    found = [
        topic
        for topic in TOPICS
        if _has(topic.words, words) or _has(topic.path_words, words) or (topic.path and re.search(topic.path, place))
    ]
    # Web frameworks keep their pages in `routes/`.
    return [topic for topic in found if not (topic.name == "api" and kinds.is_markup(path))]


def _by_lines(edit: Edit) -> list[Topic]:
    lines = []
    for hunk in edit.hunks:
        if changed := kinds.without_comments(edit.path, hunk.removed + hunk.added):
            lines += [hunk.heading, *changed]
    text = "\n".join(lines)
    words = _words(text)
    return [topic for topic in TOPICS if _has(topic.words, words) or (topic.code and re.search(topic.code, text))]


def of(edit: Edit) -> Iterator[Topic]:
    """A renamed file answers for both of its paths."""
    found = {path: kinds.kind_of(path) for path in sorted(edit.paths)}
    for path, kind in found.items():
        if kind in _OF_KIND:
            yield _OF_KIND[kind]
        elif kind in ("code", "config") or (kind == "test" and (edit.removed or edit.status == "D")):
            yield from _by_path(path)
    if trees.SUBMODULE in edit.modes:
        yield _OF_KIND["dependencies"]
    if not {"code", "config", "ci", "infrastructure"}.isdisjoint(found.values()):
        yield from _by_lines(edit)
    if _KEY.search("\n".join(edit.added)):
        yield CREDENTIAL
    if edit.unread and found[edit.path] not in ("asset", "test"):
        yield UNREAD
