"""`config.unsupported = True` in a `lit.local.cfg`, which switches off a whole folder."""

import ast
from collections.abc import Iterator

from kernelgate.disabled.markers.form import Form, suffixes
from kernelgate.disabled.markers.kinds import judge
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.syntax.python import Module, dotted
from kernelgate.syntax.source import SourceFile


def _find(source: SourceFile) -> Iterator[Marker]:
    module = Module(source, ("unsupported",))
    for place in module.places():
        match place.statement:
            case ast.Assign([target], ast.Constant(True)) if dotted(target) == "config.unsupported":
                condition = module.condition(place)
                said, nearby = module.comments(place)
                default = Kind.GUARD if condition else Kind.DISABLED
                kind, blockers, reason = judge(source, default, said=f"{said.text}\n{nearby.text}")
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


FORM = Form(_find, suffixes("cfg py in"), ("unsupported",), claims=lambda path, _: "lit.local.cfg" in path)
