"""Matching the test names that markers hold against the ids that a suite lists."""

import re

from kernelgate.model.markers import Marker


def covers_by_name(marker: Marker, test_id: str, test_path: str | None) -> bool:
    """Return whether `file::Class::function[id]` is, or is inside, a test that the marker names."""
    file, _, name = test_id.partition("::")
    function = name.partition("[")[0]
    return file == marker.path and any(f"{function}::".startswith(f"{test}::") for test in marker.tests)


def same_case(test: str, listed: str) -> bool:
    """Match `Suite.Case` or `Suite.*` to `Prefix/Suite/0.DISABLED_Case/3` or `Suite.Case<int>`."""
    if test == listed:
        return True
    suite, dot, case = test.partition(".")
    listed_suite, _, listed_case = listed.replace("DISABLED_", "").partition(".")
    parts = listed_suite.split("/")
    in_suite = suite == parts[-1] or (len(parts) > 1 and suite == parts[-2] and parts[-1].isdigit())
    in_suite = in_suite or suite == listed_suite
    return bool(dot and listed_case) and in_suite and case in ("*", re.split(r"[/< ]", listed_case)[0])
