"""Clang is the oracle: where it warns about a header's private field, the launcher has doubted that field."""

import pytest
from support.harness import run

from toyforge.precompile import private_fields
from toyforge.precompile.instantiation import OwnText

# A header, and the source that includes it.
WARNED = [
    ("class A { int x = 0; };", ""),
    ("struct A { int f() { return 1; } private: int x{0}; };", ""),
    ("class A { int x; public: A(int x) : x(x) {} };", ""),
    ("class A { int x, y; public: int f(int x) { return x + y; } };", ""),
    ("class A { int y = 1, x; public: int f() { int x = y; return x; } };", ""),
    ("struct B { int x; }; class A { int x; public: int f(B b) { return b.x; } };", ""),
    ("class A { int x; public: int a, b; A(int x) : a{1}, b(2) { a = x; } };", ""),
    ("class A { void (*x)(int); };", ""),
    ("class A { int x[2][2]; unsigned y : 1; public: int f() { return y; } };", ""),
    ("struct B; class A { struct B *x; };", ""),
    ("class A { struct { int y; } x; };", ""),
    ("namespace n { struct A final { class B { int x; }; }; }", ""),
    ("class A { int x; public: virtual int f() = 0; };", ""),
    ("inline void f() { class A { int x; } a; (void)a; }", ""),
    ("template <class T> class A; template <> class A<int> { int x; };", ""),
    ("class A { int x; public: int f(); };", "int A::f() { return 1; }"),
    ("class A { int x; public: int f(); };", "using B = A; int B::f() { int x = 1; return x; }"),
    ("class A { int x; public: int f(); }; inline int A::f() { return 1; }", ""),
    ("namespace n { class A { int x; }; } struct A { int x; int f(); };", "int A::f() { return x; }"),
    ("class A { int x; }; namespace n { struct A { int x; int f(); }; }", "int n::A::f() { return x; }"),
    ("struct B { class A { int x; }; }; struct A { int x; int f(); };", "int A::f() { return x; }"),
    ("namespace n { class A; } class n::A { int x; }; struct A { int x; int f(); };", "int A::f() { return x; }"),
    ("class A { int x; public: int f() { struct B { int g() { return x; } int x; }; return B().g(); } };", ""),
    ("class A { int x; public: int f() { enum { x }; return x; } };", ""),
    ("class A { int x; public: int f() { int (x) = 1; return x; } };", ""),
    ("class A { int x; public: int f() { x: return 1; } };", ""),
    ("class A { int x; friend int f(); };", "int f() { return 1; }"),
]
SURE = [
    ("struct A { int x; protected: int y; };", ""),
    ("class A { static int x; using B = int; enum C { D }; int f() { return 1; } };", ""),
    ("class A { int x = 0; const char *y; public: int f() { return x + !this->y; } };", ""),
    ("template <class T> class A { T x; };", ""),
    ("int g(int); class A { int x; public: int f() { return g(x); } };", ""),
    ("namespace n { class A { int x; public: int f(); }; }", "int n::A::f() { return x; }"),
    ("namespace n { class A { int x; public: int f(); }; }", "namespace n { int A::f() { return x; } }"),
    ("class A { int x; public: int f(); };", "int g(A a) { return a.f(); }"),
    ("class A { int x; public: A(int); int f(); };", "A::A(int x) : x(x) {} int A::f() { return (x); }"),
]


@pytest.mark.parametrize(("header", "source"), WARNED + SURE)
def test_a_field_is_in_doubt_where_clang_warns(toolchain, tmp_path, header, source):
    (tmp_path / "main.cpp").write_text(f"{header}\n{source}\n")
    said = run(toolchain.prefix / "bin/clang++", "-Wall", "-fsyntax-only", tmp_path / "main.cpp").check().stderr
    first, later = (OwnText(text.encode()).declarations for text in (header, source))
    left = private_fields.after(private_fields.declared_by(first), first + later)
    is_warned = (header, source) in WARNED
    assert ("unused-private-field" in said, private_fields.are_in_doubt(left)) == (is_warned, is_warned)
