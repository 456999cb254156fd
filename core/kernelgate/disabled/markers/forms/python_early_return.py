"""A Python test that returns early under a comment that names a blocker."""

import ast
import re
from collections.abc import Iterator

from kernelgate.disabled.markers.form import Finder, Form
from kernelgate.disabled.markers.kinds import classify
from kernelgate.disabled.markers.python_code import ScannedModule
from kernelgate.disabled.markers.references import MAY_NAME_A_BLOCKER
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.syntax.python import Function

_RETURN = re.compile(r"return *+(?:#.*)?\r?$", re.MULTILINE)


def _find(source: ScannedFile) -> Iterator[Marker]:
    near = (source.text[max(0, found.start() - 400) : found.end()] for found in _RETURN.finditer(source.text))
    if not any(map(MAY_NAME_A_BLOCKER.search, near)):
        return
    module = ScannedModule(source, (" return\n", " return  #", " return #"))
    for place in module.places():
        statement = place.statement
        if not isinstance(statement, ast.Return) or statement.value or len(place.block) > 1:
            continue
        holders = [each.statement for each in place.outwards() if isinstance(each.statement, Function)]
        if len(holders) != 1 or not holders[0].name.startswith("test"):
            continue
        condition, (said, above) = module.condition(place), module.comments(place)
        kind, blockers, reason = classify(
            source, Kind.GUARD, said=said.text, nearby=above.text, condition=condition
        )
        if blockers and condition:
            yield Marker(
                path=source.path,
                line=statement.lineno,
                end_line=statement.lineno,
                test="::".join(holder.name for holder in place.definitions),
                kind=kind,
                form="python-early-return",
                scope=Scope.CHECK,
                condition=condition,
                blockers=blockers,
                reason=reason,
                removal=module.without_statement(place),
                subject="return",
            )


FINDER = Finder(_find, {"python-early-return": Form()}, (".py",), (), _RETURN, tests_only=True)
