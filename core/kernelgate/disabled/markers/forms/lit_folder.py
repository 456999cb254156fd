"""`config.unsupported = True` in a `lit.local.cfg`, which switches off a whole folder."""

import ast
from collections.abc import Iterator

from kernelgate.disabled.markers.form import Finder, Form
from kernelgate.disabled.markers.kinds import classify
from kernelgate.disabled.markers.python_code import ScannedModule
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.syntax.python import dotted


def _find(source: ScannedFile) -> Iterator[Marker]:
    module = ScannedModule(source, ("unsupported",))
    for place in module.places():
        match place.statement:
            case ast.Assign([target], ast.Constant(True)) if dotted(target) == "config.unsupported":
                condition = module.condition(place)
                said, nearby = module.comments(place)
                default = Kind.GUARD if condition else Kind.DISABLED
                kind, blockers, reason = classify(source, default, said=f"{said.text}\n{nearby.text}")
                yield Marker(
                    path=source.path,
                    line=target.lineno,
                    end_line=target.lineno,
                    test=source.path.rpartition("/")[0] or ".",
                    kind=kind,
                    form="lit-folder",
                    scope=Scope.FOLDER,
                    condition=condition,
                    blockers=blockers,
                    reason=reason,
                    removal=module.without_statement(place),
                )


FINDER = Finder(
    _find,
    {"lit-folder": Form(may_hide_tests=False)},
    (".cfg", ".py", ".in"),
    ("unsupported",),
    claims=lambda path, _: "lit.local.cfg" in path,
)
