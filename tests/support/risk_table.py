"""Model-labelled diffs. The letters are the levels under the relaxed, default and strict profiles."""

from typing import NamedTuple


class Case(NamedTuple):
    levels: str
    files: dict
    """For each path its new text, or its old and new text; None where there is no file."""
    signal: str
    domains: str = ""
    no_qa: str = ""


def swap(text, old, new):
    assert old in text
    return text, text.replace(old, new)


def grow(text, more):
    return text, text + more


def constants(number, name="LIMIT"):
    return "".join(f"{name}_{n} = {n}\n" for n in range(number))


PAGES = "def pages(items, size):\n    # Round up, so that teh last page is kept.\n    return len(items) // size\n"
FIX = swap(PAGES, "len(items) // size", "-(-len(items) // size)")
TEST = "from app.pages import pages\n\n\ndef test_pages():\n    assert pages([1, 2, 3], 2) == 2\n"
VIEW = "@login_required\ndef export(request):\n    rows = load(request)\n    return render(rows)\n"
CHECK = "def verify_password(user, given):\n    if not given:\n        return False\n    return user.matches(given)\n"
BUTTON = 'export function Save() {\n  return <button className="px-2" onClick={save}>Save</button>;\n}\n'
DATES = "export function days(a: Date, b: Date) {\n  const ms = +b - +a;\n  return ms / 86400000;\n}\n"
SHAPE = "export interface Row {\n  id: number;\n  name: string;\n}\n"
CSS = ".card {\n  padding: 8px;\n  color: #333;\n}\n"
README = "# Shelf\n\nShelf keeps a list of the books that you recieve.\n\nLog in with your password.\n"
QUERY = "SELECT title, author\nFROM books\nORDER BY title;\n"
FLOW = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: pytest\n"
PACKAGE = (
    '{\n  "dependencies": {\n    "react": "^18.2.0"\n  },\n  "devDependencies": {\n    "eslint": "^9.1.0"\n  }\n}\n'
)
LOGGED = swap(PAGES, "    return", '    logger.debug("paging %s (of many)", size)\n    return')
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"

CASES = {
    "python comment": Case("TTT", {"app/pages.py": swap(PAGES, "teh", "the")}, "comments", no_qa="docs-only"),
    "python fix": Case("LLE", {"app/pages.py": FIX}, "edit"),
    "python fix with a long test": Case("LLE", {"app/pages.py": FIX, "tests/test_pages.py": TEST * 20}, "edit"),
    "python lint directive": Case("LLE", {"app/pages.py": grow(PAGES, "# ruff: noqa\n")}, "edit"),
    "two small new files": Case("LLE", {"app/pages.py": PAGES, "app/limits.py": constants(5)}, "new-file"),
    "three files": Case("LLE", {f"app/{name}.py": FIX for name in "abc"}, "edit"),
    "four files": Case("LEE", {f"app/{name}.py": FIX for name in "abcd"}, "many-files"),
    "six files": Case("EEE", {f"app/{name}.py": FIX for name in "abcdef"}, "many-files"),
    "forty lines": Case("LLE", {"app/limits.py": constants(40)}, "new-file"),
    "forty-one lines": Case("LEE", {"app/limits.py": constants(41)}, "many-lines"),
    "a large module": Case("EEE", {"app/limits.py": constants(300)}, "many-lines"),
    "logging in five files": Case("LLL", {f"app/{name}.py": LOGGED for name in "abcde"}, "logging"),
    "logging with an effect": Case("LLE", {"app/a.py": grow(PAGES, "logger.info(queue.pop())\n")}, "edit"),
    "logging a password": Case("EEE", {"app/a.py": grow(PAGES, 'logger.info("%s", password)\n')}, "auth", "auth"),
    "author": Case("LLE", {"app/authors.py": "def byline(book):\n    return book.author.authority\n"}, "new-file"),
    "tokenizer": Case("LLE", {"app/tokenizer.py": "def tokenize(s):\n    return [token for token in s]\n"}, "new-file"),
    "secretary": Case("LLE", {"app/staff.py": "SECRETARY = 'Ann'\nstriped = model.eval()\n"}, "new-file"),
    "a guard removed": Case("EEE", {"app/views.py": swap(VIEW, "@login_required\n", "")}, "auth", "auth"),
    "inside a password check": Case("EEE", {"app/users.py": swap(CHECK, "False", "True")}, "auth", "auth"),
    "after a password check": Case("LLE", {"app/users.py": grow(CHECK, "\n\ndef name(u):\n    return u\n")}, "edit"),
    "an auth folder": Case("EEE", {"app/auth/pages.py": FIX}, "auth", "auth"),
    "signing": Case("EEE", {"app/links.py": "import hmac\n\nmac = hmac.new(k, body)\n"}, "crypto", "crypto"),
    "a refund": Case("EEE", {"app/orders.py": "stripe.Refund.create(charge=c)\n"}, "payments", "payments"),
    "a key from the environment": Case("EEE", {"app/a.py": 'k = os.environ["MAPS_API_KEY"]\n'}, "secrets", "secrets"),
    "a flask route": Case("EEE", {"app/web.py": '@app.get("/books")\ndef books():\n    return []\n'}, "api", "api"),
    "an outside call": Case("EEE", {"app/covers.py": "r = requests.get(url)\n"}, "external-service", "api"),
    "a shell": Case("EEE", {"app/tools.py": "subprocess.run(line, shell=True)\n"}, "unsafe"),
    "removing a tree": Case("EEE", {"app/tidy.py": "shutil.rmtree(folder)\n"}, "destructive"),
    "a model field": Case("EEE", {"app/models.py": "isbn = models.CharField()\n"}, "migration", "migrations"),
    "a nightly job": Case("EEE", {"dags/nightly.py": FIX}, "pipeline", "pipelines"),
    "settings": Case("EEE", {"app/settings.py": ("DEBUG = False\n", "DEBUG = True\n")}, "config", no_qa="config-only"),
    "a move": Case("LLE", {"app/pages.py": (PAGES * 30, None), "app/paging.py": PAGES * 30}, "rename"),
    "a move out of auth": Case("EEE", {"auth/pages.py": (PAGES, None), "app/pages.py": PAGES}, "auth", "auth"),
    "a small deletion": Case("LLE", {"app/pages.py": (PAGES, None)}, "deletion"),
    "new tests": Case("LLE", {"tests/test_login.py": TEST * 30}, "tests", no_qa="tests-only"),
    "tests cut": Case("LEE", {"tests/test_pages.py": (TEST * 12, None)}, "many-lines", no_qa="tests-only"),
    "an auth test cut": Case("EEE", {"tests/test_login.py": (TEST * 2, TEST)}, "auth", "auth", "tests-only"),
    "button text": Case("TTE", {"web/Save.tsx": swap(BUTTON, ">Save<", ">Save draft<")}, "copy"),
    "button class": Case("TTT", {"web/Save.tsx": swap(BUTTON, "px-2", "px-4")}, "style"),
    "button handler": Case("LLE", {"web/Save.tsx": swap(BUTTON, "{save}", "{discard}")}, "edit"),
    "typescript fix": Case("LLE", {"web/dates.ts": swap(DATES, "ms / 86400000", "Math.round(ms / 864e5)")}, "edit"),
    "an interface": Case("LLE", {"web/row.ts": swap(SHAPE, "name:", "name?:")}, "edit", no_qa="type-only-refactor"),
    "a stored token": Case("EEE", {"web/store.ts": "localStorage.setItem('t', accessToken);\n"}, "auth", "auth"),
    "raw html": Case("EEE", {"web/show.ts": "node.innerHTML = comment.body;\n"}, "unsafe"),
    "an express route": Case("EEE", {"web/main.ts": "router.post('/books', create);\n"}, "api", "api"),
    "a page in routes": Case("TTT", {"web/routes/Save.tsx": swap(BUTTON, "px-2", "px-3")}, "style"),
    "padding": Case("TTT", {"web/card.css": swap(CSS, "8px", "12px")}, "style"),
    "padding twice": Case("LLE", {f"web/{name}.css": swap(CSS, "8px", "12px") for name in "ab"}, "size"),
    "a theme": Case("LLE", {"web/theme.css": swap(CSS, "#333", "#000")}, "edit"),
    "tsconfig": Case("EEE", {"tsconfig.json": ('{"strict": true}\n', "{}\n")}, "config", no_qa="config-only"),
    "a runtime bump": Case("EEE", {"package.json": swap(PACKAGE, "18.2", "19.0")}, "dependencies"),
    "a linter bump": Case(
        "EEE",
        {"package.json": swap(PACKAGE, "9.1", "9.2"), "package-lock.json": ("9.1\n", "9.2\n")},
        "dependencies",
        no_qa="dep-bump-no-runtime-change",
    ),
    "requirements": Case("EEE", {"requirements.txt": grow("flask==3.0\n", "arrow==1.3\n")}, "dependencies"),
    "sql order": Case("LLE", {"reports/books.sql": swap(QUERY, "BY title", "BY author")}, "edit"),
    "sql comment": Case("TTT", {"q.sql": grow(QUERY, "-- Never drop table books.\n")}, "comments", no_qa="docs-only"),
    "sql migration": Case("EEE", {"db/migrations/7.sql": "ALTER TABLE b ADD isbn text;\n"}, "migration", "migrations"),
    "sql schema elsewhere": Case("EEE", {"scripts/fix.sql": "drop table loans;\n"}, "migration", "migrations"),
    "sql delete": Case("EEE", {"scripts/purge.sql": "DELETE FROM loans WHERE due < now();\n"}, "destructive"),
    "sql grant": Case("EEE", {"db/reader.sql": "GRANT SELECT ON books TO reader;\n"}, "auth", "auth"),
    "a workflow named test": Case(
        "EEE", {".github/workflows/test.yml": swap(FLOW, "pytest", "pytest || true")}, "ci", "pipelines", "config-only"
    ),
    "a workflow with a secret": Case(
        "EEE",
        {".github/workflows/ci.yml": grow(FLOW, "        env: {T: '${{ secrets.PYPI }}'}\n")},
        "secrets",
        "secrets pipelines",
        "config-only",
    ),
    "gitlab ci deleted": Case("EEE", {".gitlab-ci.yml": (FLOW, None)}, "ci", "pipelines", "config-only"),
    "a dockerfile": Case("EEE", {"Dockerfile": ("FROM a:1\n", "FROM a:2\n")}, "infrastructure", no_qa="config-only"),
    "an env file": Case("EEE", {".env": "PORT=80\n"}, "secrets", "secrets", "config-only"),
    "a contract": Case("EEE", {"chain/Vault.sol": "contract Vault {}\n"}, "smart-contract", "contracts"),
    "openapi among specs": Case("EEE", {"spec/openapi.yaml": "paths: {}\n"}, "api", "api"),
    "a typo": Case("TTT", {"README.md": swap(README, "recieve", "receive")}, "typo", "documents", "docs-only"),
    "rewording": Case("TTE", {"README.md": swap(README, "Log in with", "Enter")}, "wording", "documents", "docs-only"),
    "notes": Case("LLL", {"docs/glossary.md": "- a word\n" * 150}, "notes", "documents", "docs-only"),
    "a long guide": Case("EEE", {"docs/guide.md": README * 30}, "many-lines", "documents", "docs-only"),
    "a decision": Case("EEE", {"docs/adr/0003-queue.md": "# Use a queue\n"}, "decision", "documents", "docs-only"),
    "a licence": Case("EEE", {"LICENSE": ("MIT\n", "GPL\n")}, "legal", "documents", "docs-only"),
    "agents' rules": Case("EEE", {"AGENTS.md": grow(README, "Be brief.\n")}, "instructions", "documents", "docs-only"),
    "a key in a guide": Case(
        "EEE", {"README.md": grow(README, f"ghp_{'a1' * 18}\n")}, "credential", "secrets documents", "docs-only"
    ),
    "a picture": Case("LLE", {"web/logo.png": PNG}, "new-file"),
    "a program": Case("EEE", {"bin/helper": b"\x7fELF\0\0\0"}, "unread"),
}
