"""Reading function definitions, tokens and calls from C-family text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelgate.selection.recorded.native_bodies import changed_bodies
from kernelgate.syntax.call_graph import CallGraph
from kernelgate.syntax.cpp_functions import Outline
from kernelgate.syntax.cpp_tokens import string_content, tokens


def outline(text):
    return Outline(text.encode())


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("namespace a { template <class T = int> T B<T>::get() const & { return {}; } }", ["B::get"]),
        ("class A : public B<C> { public: A() : x{1}, y(2) {} ~A() {} };", ["A::A", "A::~A"]),
        ("struct A { bool operator==(A) const { return 1; } };", ["A::operator"]),
        ("struct node *make(void) { return 0; }\nint f(int) {}\nint f(char) {}", ["make", "f", "f #2"]),
        ('#ifdef __cplusplus\nextern "C" {\n#endif\nint f() {}\n#ifdef __cplusplus\n}\n#endif', ["f"]),
        ("__kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k() {}", ["k"]),
        ("__global__ void __launch_bounds__(256) k(int *a) { g<<<1, 1>>>(a); }", ["k"]),
        ("auto f() noexcept(true) -> std::pair<int, int> {}", ["f"]),
        ("TEST(Suite, Case) { for (;;) {} }", ["TEST(Suite, Case)"]),
        ("int f() { switch (c) { case'{': return u8'{'; } } // \\\n int g() {}", ["f"]),
        ("struct __attribute__((packed)) { int x = 1; } a;\nstruct ALIGNED(16) { int x; } b;", []),
        ("class NAME(a) { int x = 1; };\nenum Colour : int { red = 1 };", []),
        ("int a[] = {1, 2};\nauto f = [](int) { return 1; };\nint b{3};\nPoint p = Point(1) + Q{2};", []),
        ('TEST_SUITE("s") { const int n = 1; int f() { return n; } }', []),
        ("#if A\nint f() {\n#else\nlong f() {\n#endif\n return 1; }", []),
        ("const char *s = STRINGIFY(kernel void k() { });", []),
    ],
)
def test_only_what_is_plainly_a_function_is_one(text, names):
    assert [function.name for function in outline(text).functions] == names


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("int a=1;/* x */", "int\ta = 1 ; // y", True),
        ("#define A 1 // x\nA", "#  define A \\\n 1 /* y\n z */\nA", True),
        ("#define A(x) x", "#define A (x) x", False),
        ("#define A 1\n+ 2", "#define A 1 + 2", False),
        ("a + +b", "a ++b", False),
        ('"a b" // c', '"a  b" // c', False),
        ('R"(// a)"', 'R"(// b)"', False),
        ("// a\nb;", "// a\\\nb;", False),
        ("1'000 /* ' */ + 1", "1'000 /* ' */ + 2", False),
    ],
)
def test_tokens_ignore_comments_and_formatting_and_nothing_else(old, new, same):
    assert (tokens(old) == tokens(new)) == same


def test_a_file_saved_on_windows_has_no_changed_body():
    text = "#define A \\\n 1\nint f() {\n#if A\n return 1;\n#endif\n}\n"
    assert changed_bodies(outline(text), outline("\ufeff" + text.replace("\n", "\r\n"))) == []


def test_strings_are_joined_as_the_compiler_joins_them():
    assert string_content('// a\nR"x(b)"\n)x" "c\\n" "\\"d"') == 'b)"\nc\n"d'
    assert string_content('"a", "b"') is None


@pytest.mark.parametrize(
    ("before", "body", "options", "reached"),
    [
        ("", "a()", "", "ka"),
        ("#define CALL b()\n", "CALL", "", "kab"),
        ("", "OP()", "-DOP=c", "kc"),
        ("#define JOIN(x, y) x##y\n", "JOIN(c,)()", "", "kabc"),
        ("#define JOIN(x, y) x##y\n", "c()", "", "kc"),
    ],
)
def test_a_kernel_reaches_helpers_through_macros_and_options(before, body, options, reached):
    text = f"{before}void a() {{}} void b() {{ a(); }} void c() {{}} kernel void k() {{ {body}; }}"
    assert CallGraph([outline(text)], options).reached_from("k") == set(reached)


PIECES = [
    *"{}();:=<>\"'\n",
    "f",
    "struct A ",
    "int g()",
    "\n#if A\n",
    "\n#endif\n",
    "/*",
    "operator",
    "X_Y(a)",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.data())
def test_an_added_token_is_never_overlooked(pieces, data):
    at = data.draw(st.integers(0, len(pieces)))
    old, new = "".join(pieces), "".join([*pieces[:at], " 7 ", *pieces[at:]])
    if tokens(old) != tokens(new):
        assert changed_bodies(outline(old), outline(new)) != []
