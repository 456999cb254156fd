"""The functions through which a case may affect another in its process, and the names that steer linking."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from kernelgate.model.recording import USES_PROCESS, USES_VARIABLES, Unit, UnitKind
from kernelgate.syntax import cpp_state
from kernelgate.syntax.cpp_functions import CAPITALS, Outline
from kernelgate.syntax.cpp_tokens import tokens

_RUNS_IF_LINKED = re.compile(r"\b_*(?:constructor|destructor|init_priority)_*\s*[()\],]")
_WEAK = re.compile(r"(?:\(\(|,|::|pragma)\s*_*weak_*\b")


class State:
    """Goes by names alone, and so takes in the branches that no test was seen to take."""

    def __init__(self, outlines: Mapping[str, Outline], parts: Mapping[str, Collection[Unit]]) -> None:
        """`parts` gives the functions that `#include` each file."""
        self._outlines = outlines
        self._code: dict[Unit | str, list[str]] = defaultdict(list)
        """The tokens of each function, from its parameters on, and of each macro."""
        self._names: dict[Unit | str, str] = {}
        for path, outline in outlines.items():
            for function in outline.functions:
                unit = Unit(UnitKind.FUNCTION, path, function.name)
                text = outline.text[function.start : function.end]
                self._code[unit] += tokens(text[text.find("(") :])
                self._names[unit] = "" if CAPITALS.fullmatch(function.identifier) else function.identifier
            for name, text in outline.macros:
                self._code[name] += [*tokens(text), ";"]
                self._names[name] = name
        for path, functions in parts.items():
            for unit in functions:
                self._code[unit] += tokens(outlines[path].text)
        self._outer = {path: cpp_state.outer_tokens(outline) for path, outline in outlines.items()}
        self._defined = set(self._names.values())
        self._naming = defaultdict(list)
        for owner, code in self._code.items():
            for name in cpp_state.names(code):
                self._naming[name].append(owner)

    def users(self) -> dict[Unit, set[Unit]]:
        """Return the functions that may come to use each kind of state."""
        variables = {name for path in self._outer for name in self._variables(path)} | cpp_state.LASTING
        known = self._defined.union(*map(cpp_state.uncalled, self._outer.values()))
        calling = (owner for owner, code in self._code.items() if not known.issuperset(cpp_state.calls(code)))
        return {
            USES_VARIABLES: _functions(self._with_callers(self._naming_any(variables))),
            USES_PROCESS: _functions(self._with_callers(calling)),
        }

    def registering(self) -> set[Unit]:
        """Return the functions and names whose mere use may add an initialiser to a program."""
        statements = (each for outer in self._outer.values() for each in cpp_state.declarations(outer))
        variables = set(filter(None, map(cpp_state.initialised_on_use, statements)))
        owners = self._with_callers(self._naming_any(variables))
        names = variables | {self._names[owner] for owner in owners}
        return _functions(owners) | {Unit(UnitKind.SYMBOL, name=name) for name in names}

    def _naming_any(self, names: Iterable[str]) -> list[Unit | str]:
        return [owner for name in names for owner in self._naming.get(name, ())]

    def _with_callers(self, owners: Iterable[Unit | str]) -> list[Unit | str]:
        found, callers = list(owners), dict(self._naming)
        for owner in found:
            found += callers.pop(self._names[owner], ())
        return found

    def _variables(self, path: str) -> set[str]:
        found = set()
        for statement in cpp_state.declarations(self._outer[path]):
            names = set(cpp_state.variables(statement))
            is_prototype = "(" in statement and "=" not in statement
            found |= names - self._defined if is_prototype else names
        return found

    def linking_names(self, members: Collection[str]) -> set[str]:
        """Return what the sources of static libraries define, if it matters which of them are linked.

        The linker takes only those that something names. Each brings its initialisers and strong symbols.
        """
        members = [path for path in members if path in self._outlines]
        has_weak = any(_WEAK.search(outline.text) for outline in self._outlines.values())
        if not (has_weak or any(map(self._has_initialiser, members))):
            return set()
        functions = {function.identifier for path in members for function in self._outlines[path].functions}
        return functions.union(*map(self._variables, members))

    def _has_initialiser(self, path: str) -> bool:
        if _RUNS_IF_LINKED.search(self._outlines[path].text):
            return True
        # Any name but a plain type's or the variable's own may be a constructor's, a function's or a macro's.
        return not path.endswith(".c") and any(
            cpp_state.reaches_further([*own, "static", "extern"], statement)
            for statement in cpp_state.declarations(self._outer[path])
            if (own := set(cpp_state.variables(statement)))
            if "=" in statement or not own <= self._defined or CAPITALS.fullmatch(statement[0])
        )


def _functions(owners: Iterable[Unit | str]) -> set[Unit]:
    return {owner for owner in owners if isinstance(owner, Unit)}
