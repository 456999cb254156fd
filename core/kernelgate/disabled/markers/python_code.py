"""What the Python forms share: the comments of a marker's statement, and its removal."""

import ast
import re
from collections.abc import Sequence

from kernelgate.disabled.markers.kinds import own_comment
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Edit
from kernelgate.syntax.python import Located, Module, Place, dotted, just_before, last_line
from kernelgate.syntax.source import Comment, joined


class ScannedModule(Module):
    source: ScannedFile

    def comments(self, place: Place) -> tuple[Comment, Comment]:
        """Return the comments on a statement or inside its own `if`, and those above it."""
        whole = _with_sole_ifs(place).statement
        inside = self.trailing(whole.lineno, last_line(place.statement))
        above = self.source.comment_above(whole.lineno, "#")
        if whole is place.statement and place.parent and isinstance(place.parent.statement, ast.If):
            branch = place.parent.statement
            if place.block is branch.body and all(
                _is_preparation(s) for s in just_before(place.block, whole.lineno)
            ):
                inside = self.trailing(branch.lineno, last_line(place.statement))
                above = Comment(self.source.comment_above(branch.lineno, "#").text)
        return inside, above

    def without_statement(self, place: Place) -> tuple[Edit, ...]:
        """Return edits that remove a statement; none if that empties its block: an empty test passes."""
        whole = _with_sole_ifs(place)
        statement = whole.statement
        others = any(other is not statement and not _is_inert(other) for other in whole.block)
        if whole.parent and not others and not self.is_elif(statement):
            return ()
        if whole.parent and isinstance(whole.parent.statement, ast.Try) and statement is whole.block[-1]:
            return ()
        start, end = self.span(statement)
        comment = own_comment(self.source.comment_above(statement.lineno, "#"), self.source)
        if self.source.text[self.source.offset(statement.lineno) : start].strip():
            return ()
        if self.source.text[end : end + 80].lstrip(" ").startswith(";"):
            return ()
        if statement is whole.block[0] and whole.parent and not self.source.line(last_line(statement) + 1):
            comment = joined(comment, Comment("", (last_line(statement) + 1,)))
        return self.source.without(start, end, comment, "#")

    def without_item(self, item: Located, items: Sequence[Located]) -> tuple[Edit, ...]:
        """Return edits that take one item, and a comma, out of a list or a call."""
        start, end = self.span(item)
        if comma := re.match(r"\s*, ?", self.source.text[end : end + 200]):
            comment = own_comment(self.source.comment_above(item.lineno, "#"), self.source)
            return self.source.without(start, end + comma.end(), comment, "#")
        earlier = [self.span(other)[1] for other in items if self.span(other)[1] <= start]
        comma_at = self.source.text.find(",", max(earlier), start) if earlier else start
        return (self.source.edit(comma_at, end),)


def filled_by(statement: ast.stmt) -> tuple[str, ast.expr | None]:
    """Return the name of the collection that a statement fills, and what it puts there."""
    match statement:
        case ast.Assign([target], value) | ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, value):
            pass
        case ast.Expr(ast.Call(ast.Attribute(target, "update" | "extend" | "append" | "add"), [value])):
            pass
        case _:
            return "", None
    return dotted(target.value if isinstance(target, ast.Subscript) else target), value


def _with_sole_ifs(place: Place) -> Place:
    """Return the outermost `if` that holds only this statement, or else the statement."""
    while place.parent and isinstance(branch := place.parent.statement, ast.If) and not branch.orelse:
        rest = (other for other in place.block if other is not place.statement)
        binds = any(isinstance(node, ast.NamedExpr) for node in ast.walk(branch.test))
        if binds or not all(map(_is_inert, rest)):
            break
        place = place.parent
    return place


def _is_preparation(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign | ast.Import | ast.ImportFrom)


def _is_inert(statement: ast.stmt) -> bool:
    match statement:
        case ast.Return(None) | ast.Expr(ast.Constant()) | ast.ImportFrom("pytest"):
            return True
        case ast.Import([ast.alias("pytest")]):
            return True
    return False
