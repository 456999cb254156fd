"""The decorators of doctest and Boost.Test."""

import pytest

from kernelgate.disabled.markers.coverage import covers
from tests.core.disabled.markers.examples import applied, markers


@pytest.mark.parametrize(
    ("head", "expected", "after"),
    [
        ('// Hangs, #1\nTEST_CASE("a" * doctest::skip())', "disabled a [] acme/gpu#1", 'TEST_CASE("a")'),
        ('TEST_CASE_GPU("a" * may_fail() * timeout(2))', "disabled a []", 'TEST_CASE_GPU("a" * timeout(2))'),
        ('TEST_CASE("a" * doctest::should_fail(true))', "disabled a []", 'TEST_CASE("a")'),
        ('TEST_CASE("a" * doctest::skip(!has_half()))', "guard a [!has_half()]", 'TEST_CASE("a")'),
        ("BOOST_AUTO_TEST_CASE(a,\n  * utf::disabled())", "disabled a []", "BOOST_AUTO_TEST_CASE(a)"),
        ("BOOST_AUTO_TEST_CASE(a, *utf::enable_if<HALF>())", "guard a [!(HALF)]", "BOOST_AUTO_TEST_CASE(a)"),
        (
            'BOOST_AUTO_TEST_CASE(a, *expected_failures(2) *description("#1"))',
            "disabled a [] acme/gpu#1",
            'BOOST_AUTO_TEST_CASE(a, *description("#1"))',
        ),
        (
            "BOOST_TEST_DECORATOR(*boost::unit_test::disabled())\nBOOST_AUTO_TEST_CASE(a)",
            "disabled a []",
            "\nBOOST_AUTO_TEST_CASE(a)",
        ),
    ],
)
def test_a_decorator_is_found_and_removed(head, expected, after):
    body = " {\n  f();\n}\n"
    (marker,) = markers("test.cpp", head + body)
    assert " ".join([marker.kind, marker.test, f"[{marker.condition}]", *marker.blockers]) == expected
    assert applied((head + body).encode(), marker.removal).decode() == after + body


@pytest.mark.parametrize(
    "text",
    [
        'TEST_CASE("a" * doctest::skip(false)) {}\n',
        'TEST_CASE("a * skip()") {}\n',
        "BOOST_AUTO_TEST_CASE(a, *utf::enable_if<true>()) { BOOST_TEST(*skip() == 1); }\n",
    ],
)
def test_a_decorator_that_switches_nothing_off_is_no_marker(text):
    assert markers("test.cpp", text) == ()


@pytest.mark.parametrize(
    ("text", "prefix"),
    [
        ('TEST_SUITE("s" * skip()) {\nTEST_CASE("a") {}\nTEST_CASE("b") {}\n}\nTEST_CASE("c") {}\n', ""),
        (
            "BOOST_AUTO_TEST_SUITE(s, *utf::disabled())\nBOOST_AUTO_TEST_CASE(a) {}\n"
            "BOOST_AUTO_TEST_CASE(b) {}\nBOOST_AUTO_TEST_SUITE_END()\nBOOST_AUTO_TEST_CASE(c) {}\n",
            "s/",
        ),
    ],
)
def test_a_suites_decorator_covers_its_tests(text, prefix):
    (marker,) = markers("test.cpp", text)
    listed = [f"{prefix}a", f"{prefix}b", "c"]
    assert [covers(marker, f"unit::{name}", "test.cpp") for name in listed] == [True, True, False]
