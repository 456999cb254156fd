"""The differs for Python, which vouches only for the bodies of functions, and for its templates."""

from kernelgate.model.recording import Recording, Unit, UnitKind
from kernelgate.selection.recorded.differ import CannotVouch, Edit, Hit, executing
from kernelgate.syntax.python_functions import SplitModule
from kernelgate.syntax.source import UnreadableError

TEMPLATES = (".mako", ".j2", ".jinja", ".jinja2", ".tmpl")


def diff_python(edit: Edit, recording: Recording) -> list[Hit]:
    path = edit.path
    module, text = Unit(UnitKind.FUNCTION, path, "<module>"), Unit(UnitKind.FILE, path)
    if "python" not in recording.languages or not (module in recording.outside or recording.tests_of(module)):
        raise CannotVouch("it was not seen to run")
    if text in recording.outside:
        raise CannotVouch("its text is read outside the tests")
    try:
        old, new = SplitModule(edit.old), SplitModule(edit.new)
    except (UnreadableError, RecursionError):
        raise CannotVouch("it cannot be parsed") from None
    if old.rest != new.rest:
        raise CannotVouch("it changed outside the bodies of its functions")
    hits = []
    for name in (name for name, bodies in old.bodies.items() if bodies != new.bodies[name]):
        hits.append(executing(recording, path, name))
        if name in old.handed_on and not hits[-1].tests:
            raise CannotVouch(f"`{name}` may be used without being called from Python")
        for used in sorted(new.names[name]) if hits[-1].tests else ():
            if writers := recording.tests_of(Unit(UnitKind.LEFT, name=used)):
                hits.append(Hit(writers, f"leaves state that `{name}` may read"))
    readers = recording.tests_of(text)
    return [*hits, Hit(readers, f"reads `{path}`")] if readers else hits


def diff_template(edit: Edit, recording: Recording) -> list[Hit]:
    """Return the users of a template that a module reads into a variable: those that name the variable."""
    text = Unit(UnitKind.FILE, edit.path)
    if "python" not in recording.languages or text._replace(name="in a variable") not in recording.outside:
        raise CannotVouch("it may be kept for later tests")
    if text in recording.outside or not recording.tests_of(text):
        raise CannotVouch("it may be used outside the tests")
    return [Hit(recording.tests_of(text), f"uses `{edit.path}`")]
