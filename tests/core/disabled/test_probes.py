import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelgate.disabled.markers.narrowing import narrower_condition
from kernelgate.disabled.markers.patch import apply_edits, edited_files, unified_diff
from kernelgate.disabled.markers.scan import ScanSettings, scan_file
from kernelgate.disabled.probes import NO_REMOVAL, Action, Evidence, decide
from kernelgate.features import satisfies
from kernelgate.model.markers import Edit
from kernelgate.model.results import ProbeResult

FEATURES = {
    "pocl": ("pocl", "cpu"),
    "old-pocl": ("pocl", "cpu"),
    "debug": ("ze_debug4", "pocl", "cpu"),
    "intel": ("intel", "cpu"),
    "nvidia": ("nvidia", "gpu"),
}


def decided(path, content, outcomes):
    """`outcomes` has None for a device that was not probed, and "-" where the marker does not apply."""
    (marker,) = scan_file(path, content, ScanSettings())

    def result(outcome):
        applies = outcome != "-"
        return ProbeResult(
            path=path, line=1, test="", outcome=outcome if applies else "not_probed", applies=applies
        )

    evidence = [
        Evidence(name, FEATURES[name], outcome and result(outcome)) for name, outcome in outcomes.items()
    ]
    decision = decide(marker, content, evidence)
    return decision.action, apply_edits(content, decision.edits)


@pytest.mark.parametrize(
    ("condition", "outcomes", "after"),
    [
        ("*", {"pocl": "passes", "nvidia": "passes"}, None),
        ("cpu", {"pocl": "passes", "nvidia": "-"}, None),
        ("cpu", {"pocl": "passes", "nvidia": None}, None),
        ("own_feature", {"pocl": "passes", "nvidia": "-"}, None),
        ("*", {"pocl": "passes", "nvidia": "fails"}, "nvidia"),
        ("cpu", {"pocl": "flaky", "intel": "passes"}, "cpu && pocl"),
        ("*", {"pocl": "passes", "debug": "fails"}, "ze_debug4"),
        ("*", {"pocl": "fails", "debug": "passes"}, "!ze_debug4"),
        ("cpu, gpu", {"pocl": "passes", "nvidia": "fails"}, "gpu"),
        ("cpu || (gpu && windows)", {"pocl": "passes"}, "(gpu && windows)"),
        ("*", {}, "*"),
        ("gpu", {"pocl": "-"}, "gpu"),
        ("*", {"pocl": "flaky"}, "*"),
        ("*", {"pocl": "passes", "nvidia": None}, "*"),
        ("*", {"pocl": "passes", "nvidia": "not_probed"}, "*"),
        ("pocl", {"pocl": "passes", "old-pocl": "fails"}, "pocl"),
        ("own_feature", {"pocl": "passes", "nvidia": None}, "own_feature"),
        ("own_feature", {"pocl": "passes", "nvidia": "fails"}, "own_feature"),
    ],
)
def test_a_marker_gives_way_only_where_runs_have_shown_it_needless(condition, outcomes, after):
    def file(condition):
        return (f"// XFAIL: {condition}\r\n" if condition else "").encode() + b"// RUN: true\r\n"

    action = Action.REMOVE if after is None else Action.KEEP if after == condition else Action.NARROW
    assert decided("t.cpp", file(condition), outcomes) == (action, file(after))


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf", b"# coding: latin-1\r\n# caf\xe9\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"reason='on=\xc3\xa9', on='cpu'", b"reason='on=\xc3\xa9', on=\"cpu && pocl\""),
        (b'until="#1"', b'on="pocl", until="#1"'),
        (b'\r\n    on="cpu",\r\n', b'\r\n    on="cpu && pocl",\r\n'),
    ],
)
def test_narrowing_rewrites_only_the_condition_of_the_disabled_mark(start, before, after):
    file = start + b"@pytest.mark.disabled(%s)\r\ndef test_a(): pass\r\n"
    assert decided("test_a.py", file % before, {"pocl": "fails", "intel": "passes"}) == (
        "narrow",
        file % after,
    )


def test_other_forms_are_kept_when_some_device_still_fails():
    file = b"@pytest.mark.skip('hangs')\ndef test_a(): pass\n"
    assert decided("test_a.py", file, {"pocl": "fails", "intel": "passes"}) == (Action.KEEP, file)


devices = st.lists(st.sets(st.sampled_from("abcd")).map(sorted).map(tuple), min_size=1, max_size=4)


@given(devices, devices)
def test_a_narrowed_condition_separates_the_devices_whenever_features_can(passing, failing):
    (marker,) = scan_file("t.cpp", b"// XFAIL: *\n// RUN: true\n", ScanSettings())
    condition = narrower_condition(marker, passing, failing)
    if set(passing) & set(failing):
        assert condition is None
    else:
        assert all(satisfies(features, condition) for features in failing)
        assert not any(satisfies(features, condition) for features in passing)


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        ({"outcome": "not_probed", "message": NO_REMOVAL}, NO_REMOVAL),
        ({"outcome": "not_probed", "message": "the device fell sick"}, "not probed on pocl"),
        ({"outcome": "not_probed", "applies": False}, "switches off no test on any device that was probed"),
        ({"outcome": "fails"}, "still fails on pocl"),
    ],
)
def test_a_marker_with_no_edit_is_said_to_prevent_a_probe_only_if_it_did(result, reason):
    content = b"import pytest\n@pytest.mark.skip\ndef test_a(): pass\n"
    (marker,) = scan_file("test_a.py", content, ScanSettings())
    evidence = Evidence("pocl", FEATURES["pocl"], ProbeResult(path=marker.path, line=2, test="", **result))

    assert decide(replace(marker, removal=()), content, [evidence]).reason == reason


@given(st.binary(max_size=30), st.lists(st.tuples(st.integers(0, 30), st.integers(0, 10))))
def test_overlapping_removals_take_out_each_byte_once(content, spans):
    gone = {index for start, length in spans for index in range(start, start + length)}
    kept = bytes(byte for index, byte in enumerate(content) if index not in gone)
    assert apply_edits(content, [Edit(start, start + length) for start, length in spans]) == kept


def test_git_applies_the_diff_whatever_the_file_is_like(repo):
    old = {
        "crlf.cpp": b"// XFAIL: *\r\n// RUN: a\r\n",
        "no final newline.cpp": b"// XFAIL: *\n// RUN: a",
        'süß/"q"\t.cpp': "// XFAIL: *\n// größe \f \r \u2028\n".encode(),
        "latin1.cpp": b"// XFAIL: *\n// caf\xe9\n" + bytes(range(1, 256)),
        "emptied.txt": b"// XFAIL: *\n",
        "untouched.cpp": b"// RUN: a\n",
    }
    repo.commit(old)
    (repo.path / "latin1.cpp").chmod(0o755)
    edits = [
        (path, [Edit(0, text.index(b"\n") + 1)] if b"XFAIL" in text else []) for path, text in old.items()
    ]
    new = edited_files(old, [*edits, ("crlf.cpp", [Edit(21, 22, "b")])])

    subprocess.run(["git", "apply"], input=unified_diff(old, new).encode(), cwd=repo.path, check=True)

    assert {path: (repo.path / path).read_bytes() for path in old} == old | new
    assert new["crlf.cpp"] == b"// RUN: b\r\n"
    assert len(new) == 5
