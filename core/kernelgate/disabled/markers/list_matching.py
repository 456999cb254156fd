"""Match the entries of skip lists against the ids that a suite lists."""

import re
from fnmatch import fnmatchcase

from kernelgate.disabled.markers.form import Form
from kernelgate.disabled.markers.test_ids import same_case
from kernelgate.model.markers import Marker

_REGEX_PART = re.compile(r"\.[*+]?|\\\W|\[[\w-]+\]|[\w/:<>, -]")
_AS_GLOB = {".*": "*", ".+": "?*", ".": "?"}


def _covers(marker: Marker, test_id: str, test_path: str | None) -> bool:
    return any(_entry_matches(entry, test_id) for entry in marker.reaches)


def _entry_matches(entry: str, test_id: str) -> bool:
    if entry.endswith("@regexp"):
        # Only the bracketed parameters are a pattern. Running a repository's regex could stall the caller.
        function, _, parameters = entry.removesuffix("@regexp").partition("[")
        regex = parameters.removesuffix("]").removeprefix('r"').removesuffix('"')
        pattern = re.sub(r"\.[*+]", "*", f"*{regex}*").replace("*^", "").replace("$*", "").replace("\\", "")
        listed, _, listed_parameters = test_id.partition("[")
        return _entry_matches(function, listed) and fnmatchcase(listed_parameters.removesuffix("]"), pattern)
    if "::" in entry or entry.endswith(".py"):
        whole = f"/{test_id}"
        # Under a file's name, a list often leaves out the class.
        classless = re.sub(r"::(?:\w+::)+", "::", whole, count=1)
        return any(f"/{entry}{end}" in f"{each}::" for each in (whole, classless) for end in ("[", "::"))
    name = test_id.partition("::")[2]
    function = name.partition("[")[0]
    candidates = (test_id, name, test_id.partition("::")[0], function, function.rpartition("::")[2])
    if _regex_matches(entry, name or test_id):
        return True
    if "*" in entry:
        return any(fnmatchcase(candidate, entry.replace("[", "[[]")) for candidate in candidates if candidate)
    return entry in candidates or test_id.endswith(f"/{entry}") or same_case(entry, name or test_id)


def _regex_matches(entry: str, name: str) -> bool:
    """Match a whole name to a plain regex, such as `.*[Gg]raph.*`, by way of a glob, which cannot stall."""
    anchored = entry.startswith(("^", ".*", ".+")) or entry.endswith("$")
    # Against `Suite.Case`, `Suite.*` is GoogleTest's glob.
    if not (anchored or ("." not in name and (".*" in entry or ".+" in entry))):
        return False
    regex = entry.removeprefix("^").removesuffix("$")
    parts = _REGEX_PART.findall(regex)
    glob = "".join(f"[{part[1]}]" if part[0] == "\\" else _AS_GLOB.get(part, part) for part in parts)
    return "".join(parts) == regex and fnmatchcase(name, glob)


LIST_FORM = Form(_covers, crosses_suites=True)
