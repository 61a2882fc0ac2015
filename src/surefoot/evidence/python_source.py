"""What a proof needs to know of Python source."""

import ast
import warnings

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LOOKS = {
    *("open", "read", "read_text", "read_bytes", "readlines", "exists", "is_file", "is_dir", "isfile", "isdir"),
    *("getsource", "hasattr", "getattr", "callable", "dir", "signature", "import_module", "find_spec", "listdir"),
}
_HANDLES_TEXT = {
    *("Path", "join", "joinpath", "dirname", "abspath", "resolve", "search", "findall", "count", "lower", "strip"),
    *("split", "splitlines", "startswith", "endswith", "len", "any", "all", "str", "isinstance"),
}


def _parse(source: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError):
        return None


def with_empty_additions(old: bytes, new: bytes) -> bytes | None:
    """The old module plus every name that the new one adds, the functions among them returning None.

    New tests can import this, and only those that depend on what the functions do will fail. A stub that raised
    would also fail a test that calls a function and asserts nothing. None if nothing is added.
    """
    old_module, new_module = _parse(old), _parse(new)
    if old_module is None or new_module is None:
        return None
    before = ast.dump(old_module)
    if old:
        _add(old_module.body, new_module.body)
    else:
        old_module = _Emptier().visit(new_module)
    changed = not old or ast.dump(old_module) != before
    return ast.unparse(ast.fix_missing_locations(old_module)).encode() if changed else None


class _Emptier(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        node.body = [ast.Return()]
        return node

    visit_AsyncFunctionDef = visit_FunctionDef


def _add(old: list[ast.stmt], new: list[ast.stmt]) -> None:
    known = {name for statement in old for name in _bound(statement)}
    classes = {statement.name: statement for statement in old if isinstance(statement, ast.ClassDef)}
    for statement in new:
        if isinstance(statement, ast.ClassDef) and statement.name in classes:
            _add(classes[statement.name].body, statement.body)
        elif _bound(statement) - known:
            from_future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
            old.insert(0 if from_future else len(old), _Emptier().visit(statement))


def _bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, (*_FUNCTIONS, ast.ClassDef)):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name for alias in statement.names}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return {
            node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
    return set()


def tests_that_only_look(source: bytes) -> set[str]:
    """The tests that search text or ask whether something exists, and run none of the project's code."""
    module = _parse(source)
    found = set()
    for function in (node for node in ast.walk(module) if isinstance(node, _FUNCTIONS)) if module else ():
        callees = [
            node.func for statement in function.body for node in ast.walk(statement) if isinstance(node, ast.Call)
        ]
        names = {getattr(callee, "attr", None) or getattr(callee, "id", "?") for callee in callees}
        if names & _LOOKS and all(name in _LOOKS | _HANDLES_TEXT or name.startswith("assert") for name in names):
            found.add(function.name)
    return found
