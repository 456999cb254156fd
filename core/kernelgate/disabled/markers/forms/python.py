"""pytest and unittest: decorators, `pytestmark`, a parameter's marks, and calls that end a test early."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from kernelgate.disabled.markers.form import Finder, Form
from kernelgate.disabled.markers.kinds import Classification, classify, own_comment
from kernelgate.disabled.markers.pytest_parameters import covers_parameter, parameter_id
from kernelgate.disabled.markers.python_code import ScannedModule
from kernelgate.disabled.markers.python_marks import ALIAS, MARK_FORMS, Mark, Marks
from kernelgate.disabled.markers.references import blockers_in, stated_blockers
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Edit, Kind, Marker, Scope
from kernelgate.syntax.python import Definition, Function, Place, dotted, just_before, last_line
from kernelgate.syntax.source import Comment, joined

_KEYWORDS = ("skip", "Skip", "xfail", "xpectedFail", "xpected_fail", "known_fail", "mark.disabled")
_ASSIGNED_MARK = re.compile(r"^(\w+)(?::[^=\n]++| )= \(?\s*[\w.]*(?:skip|xfail|mark\.disabled)", re.MULTILINE)
_ASSIGNED_CALLS = ("importorskip", "pytest.skip")
_LACKS = re.compile(r"not [\w.]+(?:\([^()]*\))?$|[\w.]+ != \S+$|except (?:Import|ModuleNotFound)")
_SET_UP = re.compile(r"set_?up(?:_?(?:class|method|module|function))?", re.IGNORECASE)


def _find(source: ScannedFile) -> Iterator[Marker]:
    aliases = _ASSIGNED_MARK.findall(source.text)
    reader = _Reader(ScannedModule(source, {*_KEYWORDS, *source.settings.macros, *aliases, *source.imported}))
    for place in reader.module.places():
        yield from reader.markers(place)


class _Reader:
    def __init__(self, module: ScannedModule) -> None:
        self.module = module
        self.source = module.source
        self.marks = Marks(module)

    def markers(self, place: Place) -> Iterator[Marker]:
        match place.statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() as definition:
                for decorator in definition.decorator_list:
                    if self.module.has_keyword(decorator.lineno, last_line(decorator)):
                        yield from self._decorator(place, definition, decorator)
                        yield from self._parameters(place, decorator)
                        yield from self._passed_on(place, decorator)
            case ast.Assign([ast.Name("pytestmark")], value) | ast.AugAssign(
                ast.Name("pytestmark"), _, value
            ):
                yield from self._pytestmark(place, value)
            case ast.Expr(ast.Call(ast.Attribute(_, "applymarker" | "add_marker"), [value])):
                mark = None if _in_hook(place) else self.marks.mark(value, _earlier(place))
                yield from self._statement(place, value, mark)
            case ast.Assign(_, ast.Call() as value) if dotted(value).endswith(_ASSIGNED_CALLS):
                for marker in self._statement(place, value, self.marks.call(value, _earlier(place))):
                    yield replace(marker, removal=())
            case ast.Expr(value) | ast.Raise(ast.expr() as value) | ast.Return(ast.Call() as value):
                yield from self._statement(place, value, self.marks.call(value, _earlier(place)))
                yield from self._parameters(place, value)
                yield from self._passed_on(place, value)
            case (
                ast.Assign(_, value)
                | ast.AugAssign(_, _, value)
                | ast.AnnAssign(_, _, ast.expr() as value)
                | ast.Return(ast.expr() as value)
            ):
                yield from self._parameters(place, value)
                yield from self._passed_on(place, value)

    def _decorator(self, place: Place, definition: Definition, node: ast.expr) -> Iterator[Marker]:
        if not (mark := self.marks.mark(node, _earlier(place))) or self._defines_alias(place):
            return
        above = self.source.comment_above(node.lineno, "#")
        said = self.module.trailing(node.lineno, last_line(node))
        below = self.source.comment_below(last_line(node), "#")
        following = next((d for d in definition.decorator_list if d.lineno > node.lineno), None)
        if following and self.marks.mark(following):
            below = Comment()
        comment = joined(own_comment(above, self.source), own_comment(below, self.source))
        nearby = comment.text
        bare = not mark.reason and (mark.expects_failure or not mark.condition)
        if bare and not blockers_in(f"{said.text}\n{nearby}", self.source):
            nearby += "\n" + self._opening_comment(definition)
        removal = self.source.without_lines([*comment.lines, *range(node.lineno, last_line(node) + 1)])
        alone = self.source.line(node.lineno)[: node.col_offset].strip() == "@"
        yield self._marker(place, node, mark, said.text, nearby, removal if alone else ())

    def _opening_comment(self, definition: Definition) -> str:
        opening = definition.body[0]
        if isinstance(opening, ast.Expr) and isinstance(opening.value, ast.Constant):
            return f"{opening.value.value!s}\n{self.source.comment_below(last_line(opening), '#').text}"
        if isinstance(definition, ast.ClassDef) or self.module.has_keyword(
            opening.lineno, last_line(opening)
        ):
            return ""
        return self.module.trailing(definition.lineno, opening.lineno - 1).text

    def _pytestmark(self, place: Place, value: ast.expr) -> Iterator[Marker]:
        items = value.elts if isinstance(value, ast.List | ast.Tuple) else [value]
        for node in items:
            if mark := self.marks.mark(node):
                if len(items) == 1:
                    said, above = self.module.comments(place)
                    removal = self.module.without_statement(place)
                else:
                    said = self.module.trailing(node.lineno, last_line(node))
                    above = self.source.comment_above(node.lineno, "#")
                    removal = self.module.without_item(node, items)
                mark = mark._replace(condition=_both(self.module.condition(place), mark.condition))
                yield self._marker(place, node, mark, said.text, above.text, removal)

    def _statement(self, place: Place, node: ast.expr, mark: Mark | None) -> Iterator[Marker]:
        if not mark or self._defines_alias(place):
            return
        said, above = self.module.comments(place)
        mark = mark._replace(condition=_both(self.module.condition(place), mark.condition))
        yield self._marker(place, node, mark, said.text, above.text, self.module.without_statement(place))

    def _parameters(self, place: Place, holder: ast.expr) -> Iterator[Marker]:
        if "marks" not in self.source.text[slice(*self.module.span(holder))]:
            return
        for call in (node for node in ast.walk(holder) if isinstance(node, ast.Call)):
            for keyword in (word for word in call.keywords if word.arg == "marks"):
                yield from self._parameter(place, holder, call, keyword)

    def _parameter(
        self, place: Place, holder: ast.expr, call: ast.Call, word: ast.keyword
    ) -> Iterator[Marker]:
        value, chosen_if = word.value, ""
        if isinstance(value, ast.IfExp):
            chosen_if, value = self.module.code(value.test), value.body
        items = value.elts if isinstance(value, ast.List | ast.Tuple) else [value]
        for node in items:
            if not (mark := self.marks.mark(node)):
                continue
            if len(items) == 1:
                first, last = call.lineno, last_line(call)
                removal = self.module.without_item(word, [*call.args, *call.keywords])
            else:
                first, last = node.lineno, last_line(node)
                removal = self.module.without_item(node, items)
            said, above = self.module.trailing(first, last), self.source.comment_above(first, "#")
            mark = mark._replace(condition=_both(chosen_if, mark.condition))
            marker = self._marker(place, node, mark, said.text, above.text, removal)
            marker = replace(marker, form="pytest-param", subject=parameter_id(call, holder))
            match place.statement:
                case ast.Assign([ast.Name(name)]) if marker.scope is Scope.FILE:
                    yield replace(marker, test=name, scope=Scope.TEST, reaches=self._users(name))
                case _ if not place.definitions:
                    yield replace(marker, test="parameters", scope=Scope.TEST)
                case _:
                    yield marker

    def _passed_on(self, place: Place, holder: ast.expr) -> Iterator[Marker]:
        """Yield the marks in a list or a table of cases. Only running shows which tests they reach."""
        if not self.module.has_keyword(holder.lineno, last_line(holder)):
            return
        for entry, node, mark in self.marks.passed_on(holder):
            if _in_hook(place) or self._defines_alias(place):
                return
            said = self.module.trailing(entry.lineno, last_line(entry))
            above = self.source.comment_above(entry.lineno, "#")
            if entry.lineno == place.statement.lineno:
                above = self.module.comments(place)[1]
            call = entry if isinstance(entry, ast.Call) and entry is not node else None
            words, values = (call.keywords, call.args) if call else ([], [])
            branch = self.module.condition(place)
            limits = ", ".join(f"{w.arg}={self.module.code(w.value)}" for w in words if w.value is not node)
            mark = mark._replace(
                condition=_both(branch, _both(limits, mark.condition)),
                # A skip that a table lists for some cases asks nothing of the device.
                expects_failure=mark.expects_failure or not (mark.condition or branch),
            )
            yield replace(
                self._marker(place, node, mark, said.text, above.text, ()),
                form="python-mark-value",
                scope=Scope.TEST,
                test="::".join(holder.name for holder in place.definitions) or _assigned_name(place),
                subject=" ".join(self.module.code(value) for value in values if value is not node)[:200],
                reaches=(),
            )

    def _defines_alias(self, place: Place) -> bool:
        """Return whether a statement is in an alias's definition. Aliases are reported where used."""
        return any(
            (ALIAS.fullmatch(holder.name) or holder.name in self.source.settings.macros)
            and not _is_fixture(holder)
            for holder in place.definitions
        )

    def _marker(
        self, place: Place, node: ast.expr, mark: Mark, said: str, nearby: str, removal: tuple[Edit, ...]
    ) -> Marker:
        holders = place.definitions
        if holders and isinstance(holders[-1], Function) and _runs_before_each(holders[-1]):
            holders = holders[:-1]
        shared = holders and isinstance(holders[-1], Function) and not holders[-1].name.startswith("test")
        outer_scope = Scope.FOLDER if self.source.path.endswith("conftest.py") else Scope.FILE
        kind, blockers, reason = self._classify(place, mark, said, nearby)
        return Marker(
            path=self.source.path,
            line=node.lineno,
            end_line=last_line(node),
            test="::".join(holder.name for holder in holders) or self.source.path,
            kind=kind,
            form=mark.form,
            scope=Scope.TEST if holders else outer_scope,
            condition=mark.condition,
            blockers=blockers,
            reason=reason,
            removal=removal,
            reaches=self._users(holders[-1].name) if shared else (),
        )

    def _classify(self, place: Place, mark: Mark, said: str, nearby: str) -> Classification:
        if mark.fixed_kind is Kind.GUARD:
            return Classification(Kind.GUARD, (), mark.reason)
        # A skip after an early return has a condition, though no `if` holds it.
        always = not mark.condition and not _returns_earlier(place)
        suspect = mark.expects_failure and not _LACKS.match(mark.condition)
        classified = classify(
            self.source,
            Kind.DISABLED if suspect else Kind.GUARD,
            said=f"{mark.reason}\n{said}",
            nearby=nearby,
            condition=mark.condition,
            certain=always or mark.fixed_kind is Kind.DISABLED,
            expects_failure=suspect,
        )
        stated = [blocker for value in mark.until for blocker in stated_blockers(value, self.source)]
        return classified._replace(blockers=tuple(dict.fromkeys(stated))) if stated else classified

    def _users(self, name: str) -> tuple[str, ...]:
        """Return this file's tests that name a fixture, a function or a list of parameters."""
        return tuple(test for test, words in self.module.tests.items() if name in words)


def _both(outer: str, inner: str) -> str:
    return f"({outer}) and ({inner})" if outer and inner else outer or inner


def _earlier(place: Place) -> list[ast.stmt]:
    """Return the statements just before one, in its own block and in those around it."""
    own = just_before(place.block, place.statement.lineno)
    return [*_earlier(place.parent), *own] if place.parent else own


def _in_hook(place: Place) -> bool:
    """Return whether a statement is in a pytest hook, which adds marks by rules of its own."""
    return any(holder.name.startswith("pytest_") for holder in place.definitions)


def _assigned_name(place: Place) -> str:
    match place.statement:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return name
    return "parameters"


def _returns_earlier(place: Place) -> bool:
    if isinstance(place.statement, Definition) or not place.parent:
        return False
    earlier = (node for other in just_before(place.block, place.statement.lineno) for node in ast.walk(other))
    in_branch = not isinstance(place.parent.statement, Definition)
    return in_branch or any(isinstance(node, ast.Return) for node in earlier)


def _is_fixture(definition: Definition) -> bool:
    return any(dotted(decorator).endswith("fixture") for decorator in definition.decorator_list)


def _runs_before_each(function: Function) -> bool:
    calls = (decorator for decorator in function.decorator_list if isinstance(decorator, ast.Call))
    autouse = any(word.arg == "autouse" for call in calls for word in call.keywords)
    return autouse or _SET_UP.fullmatch(function.name) is not None


_FORMS = {
    **MARK_FORMS,
    "pytest-param": Form(covers_parameter),
    "python-mark-value": Form(covers=lambda *_: False),  # Only running shows which tests it reaches.
}
FINDER = Finder(_find, _FORMS, (".py",), _KEYWORDS, takes_macros=True, tests_only=True)
