"""What kind of file a path names, and what kind of edit was made to it."""

import re
from difflib import SequenceMatcher
from typing import Literal

from surefoot.evidence.diff import is_test
from surefoot.review.edits import Edit

Kind = Literal["ci", "instructions", "dependencies", "infrastructure", "prose", "test", "asset", "config", "code"]

_DATA = r"(?:json[c5]?|ya?ml|toml|xml)"
_KINDS: dict[Kind, str] = {
    "ci": r"/\.github/(?:workflows|actions)/|/\.(?:circleci|buildkite|ci|husky|githooks)/|/(?:jenkinsfile|codeowners)$"
    r"|/(?:\.gitlab-ci|\.travis|\.drone|azure-pipelines|bitbucket-pipelines|cloudbuild)\.ya?ml$",
    "instructions": r"/(?:agents|claude|gemini|skill|copilot-instructions)\.md$|/\.(?:claude|codex|gemini|cursor|gsd)/"
    r"|/\.(?:cursorrules|mcp\.json)$",
    "dependencies": r"/(?:package(?:-lock)?\.json|pnpm-lock\.yaml|pyproject\.toml|setup\.py|pipfile|cargo\.toml|gemfile"
    r"|go\.(?:mod|sum)|composer\.json|pom\.xml|build\.gradle(?:\.kts)?|\.gitmodules)$|\.(?:lockb?|csproj|gemspec)$"
    r"|/(?:(?:dev|test)[-_])?(?:requirements|constraints)(?:[-_./][\w-]+)?\.(?:txt|in)$",
    "infrastructure": r"/(?:docker|container)file(?:\.(?!md$)[\w-]+)?$|/(?:docker-)?compose(?:\.[\w-]+)?\.ya?ml$"
    r"|\.(?:tf|tfvars|bicep|dockerfile)$|/(?:procfile|fly\.toml|vercel\.json|serverless\.ya?ml|nginx\.conf)$"
    rf"|/(?:k8s|kubernetes|helm|ansible|terraform|infra|deploy)/.*\.(?:{_DATA}|sh|tpl|conf)$|/deploy[\w-]*\.sh$",
    "prose": r"\.(?:mdx?|markdown|rst|adoc)$|(?<!/cmakelists)(?<!/robots)\.txt$"
    r"|/(?:readme|licen[cs]e|copying|notice|authors|changelog|todo)$",
    "asset": r"\.(?:png|jpe?g|gif|webp|avif|ico|bmp|woff2?|[ot]tf|eot|mp[34]|wav|ogg|webm|pdf)$",
    "config": r"\.(?:toml|ini|cfg|conf|properties)$|[./](?:config|settings)(?:\.[\w-]+)?\.(?:[cm]?[jt]s|py|rb)$"
    rf"|/\.env(?:\.[\w.-]+)?$|/\.[\w-]+rc(?:\.\w+)?$|/\.gitattributes$|/settings/\w+\.py$|/config/.*\.rb$"
    rf"|/(?:[\w.-]*(?:config|settings)|conf/|application\b).*\.{_DATA}$|^/[^/]+\.ya?ml$",
}
_PATTERNS: dict[Kind, re.Pattern[str]] = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_SPECIFICATION = re.compile(r"(?:^|/)specs?/.*\.(?:md|rst|adoc|proto)$|(?:openapi|swagger)[^/]*\.(?:json|ya?ml)$")

_SLASHES = r"//|\{?/\*(?:(?!\*/).)*(?:\*/\}?)?$|\*/?$|\* (?:@\w|[\w',]+ [\w',]+ \w)"
_COMMENTS = {
    suffix: re.compile(rf"\s*(?:{pattern})")
    for suffixes, pattern in {
        "py pyi": r'#|"""[^"]+"""$',
        "rb sh bash yml yaml toml tf ini cfg r pl ex exs": "#",
        "js jsx mjs cjs ts tsx go rs java kt swift c h cc cpp cs php scala dart sol proto css scss less": _SLASHES,
        "sql lua hs": "--",
        "html xml vue svelte": r"<!--(?:(?!-->).)*-->$",
    }.items()
    for suffix in suffixes.split()
}
_DIRECTIVE = re.compile(r"^#!|noqa|nosec|nolint|pragma|type: *ignore|eslint-|@ts-|//go:|coding[:=]|\+goose|migrate:")
_LOG = re.compile(r"\s*(?:self\.|this\.)?_?(?:console|log|logger|logging)\.(?:log|debug|info|warn|warning|error)\(")
_STRING = re.compile(r""""[^"{]*"|'[^'{]*'""")
_MARKUP = ("html", "jsx", "tsx", "vue", "svelte")
_SHOWN = re.compile(r"""(?<=[\w"'}]>)[^<>{}]+(?=</)|\b(?:alt|title|label|placeholder)="[^"{]*\"""")
_CLASSES = re.compile(r'\bclass(?:Name)?="[^"{]*"')
_DECLARATION = re.compile(r"\s*(?:[^{}]+\{\s*)?[a-z][a-z-]*:[^{};]+;\s*\}?")
_TYPE = re.compile(r"(?:import|export) type \{[^;]*;?|(?:export )?type \w[^;]*;")
_INTERFACE = re.compile(r"(?:export )?(?:interface \w|type \w+ = \{$)")
_NOTES = re.compile(r"(?:^|/)notes/|(?:notes|glossary|todo|changelog)(?:\.\w+)?$", re.I)


def kind_of(path: str) -> Kind:
    """What steers machines comes first: `.github/workflows/test.yml` is not a test."""
    kind: Kind = next((kind for kind, pattern in _PATTERNS.items() if pattern.search(f"/{path.lower()}")), "code")
    if kind in ("prose", "asset", "config", "code") and is_test(path) and not _SPECIFICATION.search(path):
        return "test"
    return kind


def suffix(path: str) -> str:
    return path.rpartition(".")[2].lower()


def without_comments(path: str, lines: list[str]) -> list[str]:
    comment = _COMMENTS.get(suffix(path))
    return [line for line in lines if line and not (comment and comment.match(line) and not _DIRECTIVE.search(line))]


def is_markup(path: str) -> bool:
    return suffix(path) in (*_MARKUP, "css", "scss", "less", "svg")


def _in_place(edit: Edit) -> bool:
    return edit.status == "M" and edit.modes[0] == edit.modes[1] and bool(edit.lines)


def only_comments(edit: Edit) -> bool:
    return _in_place(edit) and suffix(edit.path) in _COMMENTS and not without_comments(edit.path, edit.lines)


def only_a_typo(edit: Edit) -> bool:
    if not (_in_place(edit) and len(edit.removed) == len(edit.added) == 1):
        return False
    old, new = edit.removed[0].split(), edit.added[0].split()
    changed = [pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]]
    if len(old) != len(new) or len(changed) != 1:
        return False
    was, now = (word.strip(".,:;!?") for word in changed[0])
    return (was + now).isalpha() and SequenceMatcher(None, was[:40], now[:40]).ratio() > 0.6


def only_style(edit: Edit) -> bool:
    if re.search(r"theme|tokens|variables", edit.path, re.I):
        return False
    if suffix(edit.path) in ("css", "scss", "less"):
        return _in_place(edit) and all(map(_DECLARATION.fullmatch, (line[:400] for line in edit.lines)))
    return _same_but_for(_CLASSES, edit)


def only_copy(edit: Edit) -> bool:
    return _same_but_for(_SHOWN, edit)


def _same_but_for(pattern: re.Pattern[str], edit: Edit) -> bool:
    if not (_in_place(edit) and suffix(edit.path) in _MARKUP):
        return False
    return all(
        [pattern.sub("", line) for line in hunk.removed] == [pattern.sub("", line) for line in hunk.added]
        for hunk in edit.hunks
    )


def only_logging(edit: Edit) -> bool:
    lines = [_STRING.sub("", line) for line in edit.added if line]
    plain = all(_LOG.match(line) and re.fullmatch(r"[^(]*\([^();]*\);?", line) for line in lines)
    return _in_place(edit) and bool(lines) and plain and not edit.removed


def only_types(edit: Edit) -> bool:
    if edit.path.endswith((".d.ts", ".pyi")):
        return True
    if not (_in_place(edit) and suffix(edit.path) in ("ts", "tsx")):
        return False
    return all(
        _TYPE.fullmatch(line) or (line[0].isspace() and _INTERFACE.match(hunk.heading))
        for hunk in edit.hunks
        for line in without_comments(edit.path, hunk.removed + hunk.added)
    )


def is_new_note(edit: Edit) -> bool:
    return edit.status == "A" and kind_of(edit.path) == "prose" and bool(_NOTES.search(edit.path))
