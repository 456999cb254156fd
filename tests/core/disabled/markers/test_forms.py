import ast
from codecs import BOM_UTF8
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelgate.disabled.markers.forms import all_forms
from kernelgate.disabled.markers.hints import tracker_hint
from kernelgate.disabled.markers.scan import ScanSettings, scan_file
from tests.core.disabled.markers import examples_compiled, examples_listed, examples_scripted
from tests.core.disabled.markers.examples import SETTINGS, URL, applied, dedented, markers

EXAMPLES = examples_scripted.EXAMPLES | examples_compiled.EXAMPLES | examples_listed.EXAMPLES
each_example = pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)


def described(marker):
    return " ".join([marker.kind, marker.test, f"[{marker.condition}]", *marker.blockers])


@each_example
def test_markers_are_found_with_their_own_blockers_and_look_alikes_are_not(example):
    found = scan_file(example.path, example.content, SETTINGS)
    assert [described(marker) for marker in found] == example.expected
    assert [marker.line for marker in found] == example.lines
    assert {marker.form for marker in found} <= all_forms().keys()


@each_example
def test_crlf_and_a_bom_change_neither_markers_nor_what_removal_leaves(example):
    saved = BOM_UTF8 + example.content.replace(b"\n", b"\r\n")
    clean = scan_file(example.path, example.content, SETTINGS)
    for marker, twin in zip(clean, scan_file(example.path, saved, SETTINGS), strict=True):
        assert replace(marker, removal=()) == replace(twin, removal=())
        expected = BOM_UTF8 + applied(example.content, marker.removal).replace(b"\n", b"\r\n")
        assert applied(saved, twin.removal) == expected


@settings(max_examples=60, deadline=None)
@given(example=st.sampled_from(list(EXAMPLES.values())), latin=st.booleans(), data=st.data())
def test_removing_markers_in_any_order_leaves_the_others_and_valid_python(example, latin, data):
    content = example.content.decode().encode("latin-1") if latin else example.content
    found = scan_file(example.path, content, SETTINGS)
    for _ in range(4):
        if not (removable := [marker for marker in found if marker.removal]):
            break
        chosen = data.draw(st.sampled_from(removable))
        content = applied(content, chosen.removal)
        others = [marker for marker in found if marker is not chosen]
        found = scan_file(example.path, content, SETTINGS)
        uncovered = ["gpu"] if chosen.form == "lit-requires-disabled" else []
        assert sorted(m.condition for m in found) == sorted([m.condition for m in others] + uncovered)
        if example.path.endswith(".py"):
            ast.parse(content.decode("latin-1"))


@settings(max_examples=150, deadline=None)
@given(example=st.sampled_from(list(EXAMPLES.values())), data=st.data())
def test_a_damaged_file_never_stops_a_scan(example, data):
    start = data.draw(st.integers(0, len(example.content)))
    end = start + data.draw(st.integers(0, 200))
    noise = data.draw(st.sampled_from([b"", b"\xe9", b"\0", b"\r", b'"', b"(", b"}", b"/*", b"#else\n"]))
    content = example.content[:start] + noise + example.content[end:]
    for marker in scan_file(example.path, content, SETTINGS):
        assert 1 <= marker.line <= marker.end_line <= content.count(b"\n") + 1
        offsets = [offset for edit in marker.removal for offset in (edit.start, edit.end)]
        assert offsets == sorted(offsets)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.cpp", "// Sums.\n// XFAIL: gpu\n// XFAIL-TRACKER: #1\n// RUN: x\n", "// Sums.\n// RUN: x\n"),
        (
            "a.cpp",
            "// RUN: x\n// Flaky.\n// REQUIRES: gpu, TEMPORARY_DISABLED\n",
            "// RUN: x\n// REQUIRES: gpu\n",
        ),
        ("a.cpp", "// TODO: RUNx: a\n", "// RUN: a\n"),
        ("a.cpp", "// RUNx: a \\\n// RUNx: b\n", "// RUN: a \\\n// RUN: b\n"),
        ("a.cpp", "// #12\nTEST(A, DISABLED_B) {}\n", "TEST(A, B) {}\n"),
        (
            "a.cpp",
            'TEST(A, B) {\n  // Hangs\n  if (x) {\n    GTEST_SKIP() << "a;b";\n  }\n  f();\n}\n',
            "TEST(A, B) {\n  f();\n}\n",
        ),
        ("a.cpp", 'DISABLED_FOR_TEST_CASE(X)\n("n")({\n  f();\n});\n', 'TEST_CASE("n") {\n  f();\n}\n'),
        ("test.cpp", '// Hangs\nTEST_CASE("n", "[.slow]") {}\n', 'TEST_CASE("n", "[slow]") {}\n'),
        ("test.cpp", "void f() {\n  // FIXME\n  // assert(x);\n}\n", "void f() {\n  assert(x);\n}\n"),
        (
            "test_a.py",
            "def test_a():\n    # Hangs\n    if x:\n        if y:\n            pytest.skip()\n    f()\n",
            "def test_a():\n    f()\n",
        ),
        ("test_a.py", "N = [pytest.param(8, marks=pytest.mark.xfail)]\n", "N = [pytest.param(8)]\n"),
        ("test_a.py", "# def test_a():\n#     f()\n", "def test_a():\n    f()\n"),
        (
            "CMakeLists.txt",
            "a()\n# #12\nif(X)\n  set_property(TEST t PROPERTY DISABLED 1)\nendif()\n",
            "a()\n",
        ),
        ("CMakeLists.txt", "list(APPEND SKIP_TESTS a b)\n", "list(APPEND SKIP_TESTS b)\n"),
        ("CMakeLists.txt", "set(TESTS\n  # Hangs\n  # a.cu\n)\n", "set(TESTS\n  a.cu\n)\n"),
        (
            "test.cc",
            'TEST(A, B) {\n  if (x) {\n    A::A_SKIP_TEST("bug");\n    return;\n  }\n  f();\n}\n',
            "TEST(A, B) {\n  f();\n}\n",
        ),
        ("a.py", "SKIPS = {'test_a'} | MORE\n", "SKIPS = set() | MORE\n"),
        ("lit.local.cfg", "if x:\n    config.excludes.add('a.mlir')\nf()\n", "f()\n"),
        ("xfail.yml", "gpu:\n- test_a\ncpu: []\n", "gpu:\n  []\ncpu: []\n"),
        ("test.cpp", "// #1\n#ifdef OFF\nTEST(A, B) {}\n#else\nint x;\n#endif\n", "TEST(A, B) {}\n"),
        ("CMakeLists.txt", "# #1\nif(NOT X)\n  add_test(a a)\nendif()\n", "  add_test(a a)\n"),
        ("CMakeLists.txt", "acme_add_test(a DISABLED SOURCES a.c)\n", "acme_add_test(a SOURCES a.c)\n"),
        ("skiplist.txt", "# #1\na.py::a\n# #2\na.py::b\n", "# #2\na.py::b\n"),
        ("skiplist.txt", "# #1\na.py::a\na.py::b\n", "# #1\na.py::b\n"),
    ],
)
def test_removal_takes_the_marker_and_its_own_comment(path, before, after):
    assert applied(before.encode(), markers(path, before)[0].removal).decode() == after


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("test_a.py", "def test_a():\n    pytest.skip('to be written')\n"),
        ("test_a.py", "def test_a():\n    if x:\n        pytest.skip()\n    else:\n        f()\n"),
        (
            "test_a.py",
            "def test_a():\n    try:\n        f()\n    except E:\n        log()\n        pytest.skip()\n",
        ),
        (
            "test_a.py",
            "def test_a():\n    if x:\n        pytest.skip()\n        return\n    elif y:\n        f()\n",
        ),
        ("a.cpp", "TEST(A, B) {\n  if (x) {\n    f();\n  } else {\n    GTEST_SKIP();\n  }\n}\n"),
        ("a.cpp", "TEST(A, B) {\n#if X\n  GTEST_SKIP();\n#else\n  f();\n#endif\n}\n"),
        ("a.cpp", "TEST(A, B) {\n#if X\n  f();\n#else\n  GTEST_SKIP();\n#endif\n}\n"),
        ("a.cpp", "TEST_F(DISABLED_Fixture, B) {}\n"),
        ("test.cpp", "void f() {\n  // int q = divide();\n  g();\n  // assert(q == 1);\n}\n"),
    ],
)
def test_there_is_no_removal_that_would_pass_emptily_or_not_build(path, text):
    assert [marker.removal for marker in markers(path, text)] == [()]


@each_example
def test_the_hint_gives_a_marker_a_blocker(example):
    lines = example.content.decode().splitlines(keepends=True)
    found = scan_file(example.path, example.content, SETTINGS)
    for index, marker in enumerate(found):
        if marker.kind == "disabled" and not marker.blockers and marker.form != "list-json":
            hint = tracker_hint(marker).replace("<issue URL>", f"{URL}/77")
            at = marker.end_line if "-TRACKER" in hint else marker.line - 1
            indent = lines[marker.line - 1].removesuffix(lines[marker.line - 1].lstrip())
            hinted = "".join([*lines[:at], f"{indent}{hint}\n", *lines[at:]])
            assert scan_file(example.path, hinted.encode(), SETTINGS)[index].blockers == ("acme/gpu#77",), (
                marker
            )


@pytest.mark.parametrize(
    ("reason", "blockers"),
    [
        ("github.com/a/b/pull/12#issuecomment-9.", "a/b#12"),
        ("(http://www.github.com/a/b/issues/12), a/b#13 and a/b/#14", "a/b#12 a/b#13 a/b#14"),
        ("Issue #12, issue 13, PR #14, gh-15", "acme/gpu#12 acme/gpu#13 acme/gpu#14 acme/gpu#15"),
        ("lib#12 gpu#13", "acme/lib#12 acme/gpu#13"),
        ("SciPy Issue #12", "scipy/scipy#12"),
        ("polars/issues/12", "pola-rs/polars#12"),
        ("note #2701-D: not constant", ""),
        ("acmeLib issue #12, nvGpu issue #13, PR21881", "acmeLib#12 acme/gpu#13 PR21881"),
        ("AcmeLib #12", "AcmeLib#12"),
        ("hangs on PoCL #12", "acme/gpu#12"),
        ("#12: https://github.com/old/gpu/issues/12", "old/gpu#12"),
        ("#12: https://lab.example/g/-/work_items/12", "https://lab.example/g/-/work_items/12"),
        ("ACME-123, nvbug123, WORKAROUND_SWDEV_123456", "ACME-123 nvbug123 SWDEV-123456"),
        ("until pocl>=3.1", "pocl >= 3.1"),
        ("until 2027-01-31", "2027-01-31"),
        ("buffer #1 of Test #38 in SYCL-2020, as of 2020-01-01, fixed in 0.17", ""),
        ("https://github.com/a/b/blob/main/a.c#L12", ""),
    ],
)
def test_blockers_are_read_in_every_spelling(reason, blockers):
    (marker,) = markers("test_a.py", f"@pytest.mark.skip({reason!r})\ndef test_a(): f()\n")
    assert " ".join(marker.blockers) == blockers


@pytest.mark.parametrize(
    ("reason", "kind"),
    [
        ("the result does not have the same shape", "disabled"),
        ("the device does not have images", "guard"),
        ("GPUs do not have the same number of SMs", "guard"),
        ("GPU does not have the right architecture", "guard"),
        ("device removal is not supported here", "guard"),
        ("this size generates NaNs", "disabled"),
        ("ends with device lost", "disabled"),
        ("does not work on this driver", "disabled"),
        ("will not work without graphs", "guard"),
        ("ends in an error here", "disabled"),
        ("with one device the error cannot be provoked", "guard"),
        ("images are not supported on Acme yet", "disabled"),
    ],
)
def test_like_words_tell_of_a_fault_or_of_a_capability(reason, kind):
    (marker,) = markers("test_a.py", f"def test_a():\n    if x:\n        pytest.skip({reason!r})\n    f()\n")
    assert marker.kind == kind


@pytest.mark.parametrize(
    ("comment", "blockers"),
    [("This test addresses #1", "#2"), ("The test also fails with #1", "#2 #1"), ("See also #1", "#2 #1")],
)
def test_a_comment_on_the_test_adds_no_blocker_to_those_in_the_reason(comment, blockers):
    text = f"# {comment}\n@pytest.mark.skip('#2')\ndef test_a(): f()\n"
    assert " ".join(markers("test_a.py", text, ScanSettings())[0].blockers) == blockers


@pytest.mark.parametrize("use", ["request.applymarker(pytest.mark.xfail(reason=why))", "pytest.skip(why)"])
def test_a_reason_in_a_variable_gives_its_blocker(use):
    text = f"def test_a():\n    why = '#1'\n    if x:\n        {use}\n    why = '#2'\n    f()\n"
    assert [marker.blockers for marker in markers("test_a.py", text)] == [("acme/gpu#1",)]


@pytest.mark.parametrize(
    ("path", "text", "kinds"),
    [
        ("test.cpp", "void f() {\n  EXPECT_TRUE(a ==\n    b);\n  // TEST_EQUALITY(a, b);\n}\n", ["intended"]),
        ("test.cpp", "void f() {\n  EXPECT_TRUE(c == d);\n  // TEST_EQUALITY(a, b);\n}\n", ["disabled"]),
        ("test.cpp", "void f() {\n  test_sum<int>();\n  // test_sum<float>();\n}\n", ["disabled"]),
        ("CMakeLists.txt", "add_test(NAME a\n  COMMAND run)\n\n#acme_add_test(a a.c)\n", []),
        ("CMakeLists.txt", "add_test(NAME b COMMAND a)\n#acme_add_test(a a.c)\n", ["disabled"]),
        ("gtest/gtest.h", "#define GTEST_TEST_(a, b) x\n#if 0\nTEST(A, B) {}\n#endif\n", []),
        ("test.cpp", "#define TEST(a, b) x\n#if 0\nTEST(A, B) {}\n#endif\n", ["disabled"]),
    ],
)
def test_code_that_was_replaced_or_only_shows_usage_is_no_disable(path, text, kinds):
    assert [marker.kind for marker in markers(path, text)] == kinds


def test_settings_name_the_server_and_the_repository_of_bare_numbers():
    text = dedented("""
        // #1 https://git.example/a/b/issues/2 https://github.com/a/b/issues/3
        // XFAIL: *
        """)
    (marker,) = markers("a.cpp", text, ScanSettings(host="git.example"))
    assert marker.blockers == ("#1", "a/b#2", "https://github.com/a/b/issues/3")


@pytest.mark.parametrize(
    ("comment", "reason", "kind"),
    [
        ("", "malloc returns null, FIXME_ACME", "disabled"),
        ("", "Acme's images don't work", "disabled"),
        ("", "Disable the test for #12", "disabled"),
        ("Remove this skip when #12 is closed", "requires lib < 2", "disabled"),
        ("TODO(#12): move to the new names", "needs a GPU", "guard"),
        ("", "cannot be tested if caching is disabled", "guard"),
        ("", "not applicable for this problem", "guard"),
        ("", "a bad triple doesn't fail here", "guard"),
        ("", "division causes rounding errors", "disabled"),
        ("", "fixed in the next driver", "disabled"),
        ("", "limit too low for fixed buffers", "guard"),
        ("", "not supported until CUDA 11.6", "guard"),
        ("", "this format is disabled on the device", "guard"),
        ("", "fails by design", "intended"),
        ("", "RuntimeError: bad shape", "disabled"),
        ("", "the non-deterministic mode does not support bias", "guard"),
        ("pyre-fixme[56]: cannot infer the type", "", "guard"),
    ],
)
def test_a_conditional_skip_is_judged_by_what_its_author_wrote(comment, reason, kind):
    (marker,) = markers("test_a.py", f"def test_a():\n    # {comment}\n    if x:\n        skip({reason!r})\n")
    assert marker.kind == kind


@pytest.mark.parametrize(
    ("mark", "kind"),
    [
        ("skipif(x, reason='one row is missing')", "guard"),
        ("xfail(x, reason='one row is missing')", "disabled"),
        ("xfail(x, reason='half is not supported')", "guard"),
        ("xfail(x, reason='half is not supported yet')", "disabled"),
        ("xfail(x, reason='a mismatch, or a register is not available')", "disabled"),
        ("skipif(not fp4_supported, reason='not supported yet')", "guard"),
        ("skipif(not fp4_supported, reason=why)", "guard"),
        ("skipif(arm, reason=why)", "guard"),
    ],
)
def test_the_form_and_the_condition_weigh_in_under_a_comment_on_the_test(mark, kind):
    (marker,) = markers("test_a.py", f"# TODO: more sizes\n@pytest.mark.{mark}\ndef test_a(): f()\n")
    assert marker.kind == kind
