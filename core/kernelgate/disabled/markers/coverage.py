"""Which of a suite's listed tests a marker speaks of."""

import re
from fnmatch import fnmatchcase

from kernelgate.model.markers import Marker, Scope

_COMPILED = (".c", ".cc", ".cpp", ".cxx", ".cu", ".hip")
_NAMED_BY_CTEST = ("gtest-", "catch2-", "known-failure-", "cpp-")


def covers(marker: Marker, test_id: str, test_path: str | None) -> bool:
    """Ids are pytest's from the repository root, lit's paths, or CTest's and GoogleTest's names."""
    file, _, name = test_id.partition("::")
    if marker.form == "python-mark-value":
        return False
    if marker.form.startswith("list-"):
        return any(_listed(entry, test_id) for entry in marker.reaches)
    if marker.form.startswith("cmake-"):
        return any(_expands_to(test, file) for test in marker.reaches or (marker.test,))
    if marker.scope is Scope.FOLDER:
        folder = marker.path.rpartition("/")[0]
        return not folder or (test_path or file).startswith(f"{folder}/")
    if marker.test == marker.path:
        return marker.path in (file, test_path)
    if marker.form.startswith(_NAMED_BY_CTEST):
        if test_id == marker.path:
            return True
        if (
            test_path != marker.path
            and marker.path.endswith(_COMPILED)
            and (test_path or "").endswith(_COMPILED)
        ):
            return False
        return any(_same_case(test, name or file) for test in marker.reaches or (marker.test,))
    return file == marker.path and _same_python_test(marker, name)


def _same_python_test(marker: Marker, name: str) -> bool:
    function, bracket, parameters = name.partition("[")
    if not any(f"{function}::".startswith(f"{test}::") for test in marker.reaches or (marker.test,)):
        return False
    if marker.form != "pytest-param":
        return True
    # Stacked `parametrize` marks join their ids with `-`; `*` stands for an id that only running gives.
    pattern = ".+".join(map(re.escape, marker.subject.split("*")))
    return bool(bracket and re.search(rf"(?:^|-){pattern}(?:-|$)", parameters[:-1]))


def _same_case(test: str, listed: str) -> bool:
    """`Suite.Case` or `Suite.*` against `Prefix/Suite/0.DISABLED_Case/3`, or CMake's `Suite.Case<int>`."""
    if test == listed:
        return True
    suite, dot, case = test.partition(".")
    listed_suite, _, listed_case = listed.replace("DISABLED_", "").partition(".")
    parts = listed_suite.split("/")
    in_suite = suite == parts[-1] or (len(parts) > 1 and suite == parts[-2] and parts[-1].isdigit())
    in_suite = in_suite or suite == listed_suite
    return bool(dot and listed_case) and in_suite and case in ("*", re.split(r"[/< ]", listed_case)[0])


def _expands_to(name: str, listed: str) -> bool:
    """A CMake variable may stand for anything, but a name that is nothing else says too little."""
    fixed = re.split(r"\$\{[^}]*\}", name)
    if len(fixed) == 1:
        return name == listed
    return len("".join(fixed).removeprefix("test").strip("_-/.")) > 1 and fnmatchcase(listed, "*".join(fixed))


def _listed(entry: str, test_id: str) -> bool:
    if entry.endswith("@regexp"):
        # Only the bracketed parameters are a pattern. Running a repository's regex could stall the caller.
        function, _, parameters = entry.removesuffix("@regexp").partition("[")
        regex = parameters.removesuffix("]").removeprefix('r"').removesuffix('"')
        pattern = re.sub(r"\.[*+]", "*", f"*{regex}*").replace("*^", "").replace("$*", "").replace("\\", "")
        listed, _, listed_parameters = test_id.partition("[")
        return _listed(function, listed) and fnmatchcase(listed_parameters.removesuffix("]"), pattern)
    if "::" in entry or entry.endswith(".py"):
        whole = f"/{test_id}"
        return whole.endswith(f"/{entry}") or f"/{entry}[" in whole or f"/{entry}::" in whole
    name = test_id.partition("::")[2]
    candidates = (test_id, name, test_id.partition("::")[0], name.partition("[")[0])
    if "*" in entry:
        return any(fnmatchcase(candidate, entry.replace("[", "[[]")) for candidate in candidates if candidate)
    return entry in candidates or test_id.endswith(f"/{entry}") or _same_case(entry, name or test_id)
