import ast
import json
from itertools import combinations

import pytest
import yaml

from kernelgate.disabled.markers.coverage import covers
from kernelgate.disabled.markers.patch import edited_files
from tests.core.disabled.markers.examples import markers

NAMES = ["test_a", "test_b", "test_c"]


def python_value(content):
    return ast.literal_eval(content.decode().partition("= ")[2])


@pytest.mark.parametrize(
    ("path", "text", "load"),
    [
        ("a.json", json.dumps({"skip": NAMES}), json.loads),
        ("a.json", json.dumps({"skip": NAMES}, indent=1), json.loads),
        ("a.json", json.dumps({"skip": dict.fromkeys(NAMES, "a ,] b")}, indent=1), json.loads),
        ("a.yml", yaml.dump({"skip": NAMES}, default_flow_style=True), yaml.safe_load),
        ("a.yml", yaml.dump({"skip": NAMES, "z": 1}), yaml.safe_load),
        ("a.yml", "skip:\r\n  - test_a\r\n  # Hangs\r\n  - test_b\r\n  - test_c", yaml.safe_load),
        ("a.yml", yaml.dump({"skip": dict.fromkeys(NAMES, "it hangs")}), yaml.safe_load),
        ("a.py", f"SKIPS = {{'skip': {tuple(NAMES)}}}", python_value),
        ("a.py", "SKIPS = {'skip': (\n  'test_a',\n  'test_b',  # #1\n  'test_c'\n)}", python_value),
    ],
)
def test_removing_any_entries_leaves_the_others_in_a_collection_of_the_same_type(path, text, load):
    found, before = markers(path, text), load(text.encode())["skip"]
    for gone in (chosen for count in (1, 2, 3) for chosen in combinations(found, count)):
        after = load(edited_files({path: text.encode()}, [(path, each.removal) for each in gone])[path])[
            "skip"
        ]
        assert type(after) is type(before)
        assert list(after) == [name for name in NAMES if name not in [each.test for each in gone]]
    assert len(found) == 3


@pytest.mark.parametrize(
    ("path", "text", "on", "not_on"),
    [
        ("a.py", "SKIPS = {'test_a.py': ['test_b']}", "t/test_a.py::TestA::test_b[1]", "t/test_c.py::test_b"),
        ("a.json", '{"test_b": "xfail"}', "t/test_a.py::TestA::test_b", "t/test_a.py::test_big"),
        ("test_a.py", "K = {xfail('la.eig')}", "test_a.py::test_grad_la_eig_cpu", "test_a.py::test_la_eigh"),
        ("known_failures.yaml", "gpu:\n  '.*[Gg]raph.*': Hangs\n", "Unit_addGraphNode", "Unit_memcpy"),
        ("known_failures.yaml", "gpu:\n  'Perf.*': Hangs\n", "Perf_copy", "Unit_Perf"),
        ("known_failures.yaml", "gpu:\n  'Fft.*': Hangs\n", "unit::Fft.Big", "unit::FftPlan.Big"),
        ("t/lit.local.cfg", "config.excludes = ['a.mlir']", "t/sub/a.mlir", "u/a.mlir"),
        ("t/lit.local.cfg", "# Hangs\nconfig.excludes = ['fft']", "t/fft/a.mlir", "t/scan/a.mlir"),
    ],
)
def test_an_entry_is_on_the_test_that_it_names(path, text, on, not_on):
    (marker,) = markers(path, text)
    assert [covers(marker, test_id, None) for test_id in (on, not_on)] == [True, False]


@pytest.mark.parametrize("text", ["[" * 200_000, "a: &a [*a, *a]\nskip: *a\n", "skip: {{ template }}: ["])
def test_endless_or_broken_documents_give_no_markers(text):
    assert markers("skip.yaml", text) == ()
