"""Reads the user's code around a line, so that advice can fit it. It runs none of it."""

import ast
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.base.text import read_text
from tfdoctor.collect.project_code import without_magics
from tfdoctor.model.source import SourceLine

_MOST_MIB = 2
_OUTSIDE_MODULES = ("np", "numpy", "random", "scipy", "pd", "plt", "time", "os", "cv2", "math")
_OUTSIDE_FUNCTIONS = ("print", "float", "int", "next", "open", "input", "tqdm")
_OUTSIDE_METHODS = (
    *("numpy", "item", "tolist", "append", "extend", "pop", "add_loss", "format", "write", "save"),
    *("step", "reset", "render", "fit", "predict", "evaluate", "compile", "Variable"),
    *("set_weights", "get_weights", "train_on_batch", "predict_on_batch", "save_weights"),
)
_EFFECTS_OF_OPS = ("apply", "assign", "minimize", "update_state", "watch", "scatter_")
_METRICS = ("loss", "metric", "accuracy")  # An object's, which is called to update it.
_POLLS = ("exists", "isfile", "is_set", "empty", "qsize", "poll", "is_alive", "done", "ready")
_MPI_POLLS = ("Test", "test", "Iprobe", "iprobe")
_Loop = ast.For | ast.While


class Sources:
    def __init__(self) -> None:
        self._files: dict[str, _File | None] = {}
        self._lines: dict[str, SourceLine | None] = {}

    def line(self, location: str, cells: Mapping[str, str]) -> SourceLine | None:
        if location not in self._lines:
            name, _, number = location.rpartition(":")
            if name not in self._files:
                self._files[name] = _parsed(name, cells)
            file = self._files[name]
            self._lines[location] = file.line(int(number)) if file and number.isdecimal() else None
        return self._lines[location]


def _parsed(name: str, cells: Mapping[str, str]) -> "_File | None":
    try:
        text = cells.get(name) or read_text(Path(name), _MOST_MIB, errors="replace")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of old escapes in the user's strings.
            return _File(ast.parse(without_magics(text) if name in cells else text))
    except (BadInput, SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class _File:
    def __init__(self, tree: ast.Module) -> None:
        self._tree = tree
        self._functions = {own.name: own for own in tree.body if isinstance(own, ast.FunctionDef)}

    def line(self, number: int) -> SourceLine | None:
        around = list(_statements_around(self._tree, number))
        if not around:
            return None
        statement = around[-1]
        calls = () if hasattr(statement, "body") else tuple(map(_name_of, _calls_in(statement)))
        is_busy_wait = any(isinstance(own, ast.While) and _only_tests(own) for own in around[-2:])
        scopes = [own for own in around[:-1] if isinstance(own, _Loop | ast.FunctionDef)]
        if not scopes:
            return SourceLine(calls, is_busy_wait=is_busy_wait)
        scope, function = scopes[-1], None
        obstacles = tuple(dict.fromkeys(self._obstacles(scope.body)))
        if isinstance(scope, ast.FunctionDef) and not obstacles:
            function = self._outermost_caller(scope).name
        # Where the whole of an `if` cannot be compiled, a part of its branch may be.
        branches = [own for own in around[around.index(scope) : -1] if isinstance(own, ast.If)]
        bodies = [scope.body, *(body for own in branches for body in (own.body, own.orelse))]
        lines = next(filter(None, (self._compilable_lines(own, number) for own in bodies)), None)
        return SourceLine(calls, function, lines, obstacles, is_busy_wait)

    def _outermost_caller(self, function: ast.FunctionDef) -> ast.FunctionDef:
        """Compiling a step gains more than compiling the loss that it calls."""
        for _ in self._functions:
            callers = [
                caller
                for caller in self._functions.values()
                if caller is not function and function.name in map(_name_of, _calls_in(caller))
            ]
            if len(callers) != 1 or any(self._obstacles(callers[0].body)):
                break
            function = callers[0]
        return function

    def _compilable_lines(self, body: Sequence[ast.stmt], number: int) -> tuple[int, int] | None:
        run: list[ast.stmt] = []
        for statement in body:
            # A running total, or a count, is Python's own, and would be traced at each value.
            if not any(self._obstacles([statement])) and not isinstance(statement, ast.AugAssign):
                run.append(statement)
            elif statement.lineno > number:
                break
            else:
                run = []
        if not run or not run[0].lineno <= number <= (run[-1].end_lineno or 0):
            return None
        return run[0].lineno, run[-1].end_lineno or number

    def _obstacles(self, body: Sequence[ast.stmt], seen: tuple[str, ...] = ()) -> Iterator[str]:
        """What a trace would refuse, unroll, or run only once."""
        for node in (node for statement in body for node in ast.walk(statement)):
            if isinstance(node, ast.Call):
                name = _name_of(node)
                if name in self._functions and name not in seen:
                    yield from self._obstacles(self._functions[name].body, (*seen, name))
                elif _is_outside(name):
                    yield f"`{name}`"
            elif isinstance(node, ast.Expr) and (method := _called_for_its_effect(node)):
                yield f"`{method}`"
            elif isinstance(node, _Loop) and not _is_short_or_tensorflows(node):
                yield "a Python loop"
            elif isinstance(node, ast.Global | ast.Nonlocal) or _changes_an_object(node):
                yield "a change to a Python object"
            elif isinstance(node, ast.Yield | ast.Break | ast.Continue | ast.Try):
                yield f"`{type(node).__name__.lower()}`"


def _statements_around(tree: ast.AST, number: int) -> Iterator[ast.stmt]:
    """The outermost first."""
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and node.lineno <= number <= (node.end_lineno or 0):
            yield node


def _calls_in(node: ast.AST) -> Iterator[ast.Call]:
    return (inner for inner in ast.walk(node) if isinstance(inner, ast.Call))


def _name_of(call: ast.Call) -> str:
    """Such as "np.mean", or ".numpy" for a method of what has no name."""
    parts, node = [], call.func
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id if isinstance(node, ast.Name) else "", *reversed(parts)])


def _is_outside(name: str) -> bool:
    first, *rest = name.split(".")
    if not rest:
        return first in _OUTSIDE_FUNCTIONS
    return first in _OUTSIDE_MODULES or rest[-1] in _OUTSIDE_METHODS


def _called_for_its_effect(statement: ast.Expr) -> str | None:
    """A method whose result is dropped changes something, and few do that as an op."""
    name = _name_of(statement.value) if isinstance(statement.value, ast.Call) else ""
    owner, _, method = name.rpartition(".")
    is_an_op = owner.partition(".")[0] == "tf" or method.startswith(_EFFECTS_OF_OPS)
    return name if owner and not is_an_op and not method.endswith(_METRICS) else None


def _is_short_or_tensorflows(loop: _Loop) -> bool:
    """A loop over layers or variables is unrolled at little cost, unlike one over steps."""
    if isinstance(loop, ast.While):
        return False
    over = ast.unparse(loop.iter)
    return over.startswith("tf.range") or any(word in over for word in ("layers", "variables"))


def _changes_an_object(node: ast.AST) -> bool:
    is_a_part = isinstance(node, ast.Attribute | ast.Subscript)
    return is_a_part and isinstance(getattr(node, "ctx", None), ast.Store)


def _only_tests(loop: ast.While) -> bool:
    """A call in the test may be the very work, as in `while simulation.step(): pass`."""
    is_empty = all(isinstance(own, ast.Pass | ast.Continue) for own in loop.body)
    names = (_name_of(call).rpartition(".")[2] for call in _calls_in(loop.test))
    return is_empty and all(name in (*_POLLS, *_MPI_POLLS, "len") for name in names)
