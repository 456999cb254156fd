import pytest

from kernelgate.syntax.cpp import defined_tests


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("TYPED_TEST_P(Fft, /* slow */ DISABLED_Big) {}", [("Fft", "Big")]),
        ("#if 0\nTEST(A, B) {}\n#else\nACME_TEST_F(A, C) {}\n#endif", [("A", "B"), ("A", "C")]),
        ('TEST_CASE_METHOD(Gpu<int, 2>, "adds (a, b)" " fast", "[fft]") {}', [("", "adds (a, b) fast")]),
        ('SCENARIO("a queue") { SECTION("fills") {} }', [("", "a queue")]),
        ('TEST_SUITE("fft") { TEST_CASE("big" * doctest::skip()) {} }', [("", "big")]),
        ('DISABLED_FOR_TEST_CASE(AcmeCC)("big", "[fft]")({ f(); });', [("", "big")]),
        (
            "BOOST_AUTO_TEST_SUITE(gpu) BOOST_FIXTURE_TEST_SUITE(fft, F)\n"
            'BOOST_AUTO_TEST_CASE(big, *label("slow")) {} BOOST_AUTO_TEST_SUITE_END()\n'
            "BOOST_DATA_TEST_CASE_F(F, sizes, data, n) {}",
            [("gpu/fft", "big"), ("gpu", "sizes")],
        ),
        ('// TEST(A, B) {}\nauto s = "TEST(A, C) {}";\n#define T(n) TEST(A, n) {}', []),
        ("INSTANTIATE_TEST_SUITE_P(All, Fft, Values(1));\nvoid f() { if (TEST_BIT(a, b)) {} }", []),
        ("TEST(A, B", []),
    ],
)
def test_definitions_are_listed_and_look_alikes_are_not(code, expected):
    assert [(test.suite, test.case) for test in defined_tests(code.encode())] == expected


def test_a_definition_runs_from_its_macro_to_its_closing_brace():
    code = b'\r\nTEST_F(A,\r\n  B) {\r\n  puts("}");\r\n}\r\nint x;'
    assert defined_tests(code) == [("TEST_F", "A", "B", 2, 5)]
