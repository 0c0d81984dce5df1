"""Where a source's beginning is cut into headers, and when such a header may have its templates instantiated."""

import pytest

from toyforge.precompile.instantiation import OwnText
from toyforge.precompile.library_layers import cuts
from toyforge.precompile.preprocessed import Vocabulary, collect_vocabulary

LIBRARY = b"""
// A comment may use any word, such as own.
namespace lib::detail { class Hidden; }
namespace lib {
struct Type { void print(); };
template <class T> struct Trait {};
template <class T> constexpr bool isSmall = false;
template <class T> void show(T value) { value.print(); hash(value); }
}
"""

HARMLESS = [
    "namespace own { int hash(lib::Type); bool operator==(lib::Type, int); }",
    "namespace lib::own { int hash(Type); }",
    "namespace { int hash(lib::Type) { return 1; } }",
    "static void print(lib::Type type) { hash(type); }",
    'extern "C" { int hash(); }',
    "namespace lib { class Hidden; using Alias = Type; }",
    "using lib::show; using namespace lib;",
    "struct Mine { int hash(lib::Type); }; int Mine::hash(lib::Type) { return '}'; }",
    "struct Mine {}; Mine::Mine(int n) : hash(n) {} bool Mine::operator<(int) { return 1; }",
    "namespace own { struct Type {}; } namespace lib { template <> struct Trait<::own::Type> { int hash(Type); }; }",
    "enum class Kind : int { A }; namespace lib { Stream &operator<<(Stream &, Kind); }",
    "template <class T> struct Box; template <class T> struct Box<T *> {};",
    'const char *text = R"(namespace lib { int hash(Type); })";\n#pragma mark }\n',
]
FOUND = [
    "namespace lib { int hash(Type); }",
    "int hash(lib::Type type) { return 1; }",
    "namespace lib { inline namespace v2 { [[nodiscard]] auto hash(Type) -> int; } }",
    "namespace lib { template <class T = int> Trait<T> (hash)(T); }",
    "namespace lib { struct Mine { Mine(Type); }; bool operator<(Mine, Mine); }",
    "enum Kind { A }; namespace lib { int hash(Type, Kind = A); }",
    "namespace own { int hash(lib::Type); } namespace lib { using own::hash; }",
    "namespace own { struct Type {}; } template <> struct lib::Trait<lib::Type> {};",
    "namespace lib { template <class T> struct Trait<T *> : Trait<T> {}; }",
    "namespace lib { template <class T> constexpr bool isSmall<T *> = true; }",
    "class lib::detail::Hidden final : Type {};",
    "namespace own { void f() { { '{'; } } } namespace lib { int hash(Type); }",
]


@pytest.mark.parametrize("text", HARMLESS + FOUND)
def test_what_a_librarys_template_could_find(text):
    library = Vocabulary(collect_vocabulary([], LIBRARY))
    assert OwnText(text.encode()).adds_nothing_to(library) == (text in HARMLESS)


OWN = b"""
namespace own {
struct Later;
struct Thing {};
void plain(Thing);
inline void early(Thing thing) { direct(thing); }
template <class T> void relay(T value) { indirect(value); }
template <class T> Box<T>::Box(T value) : first{1} { built(value); }
int apart;
inline auto generic = [](auto value) { return wrapped(value); };
}
"""
HARMLESS_TO_OWN = [
    "namespace own { void plain(Thing) {} void direct(Thing); }",
    "namespace own { class Hidden {}; } namespace lib { template <> struct Trait<own::Hidden> {}; }",
]
FOUND_BY_OWN = [
    "namespace own { void indirect(Thing); }",
    "namespace own { void built(Thing); }",
    "namespace own { void wrapped(Thing); }",
    "namespace own { int hash(Thing); }",
    "namespace own { struct Later {}; }",
    "namespace lib { template <> struct Trait<own::Thing> {}; }",
]


@pytest.mark.parametrize("text", HARMLESS_TO_OWN + FOUND_BY_OWN)
def test_what_a_template_could_find_in_a_layer_with_the_projects_text(text):
    layers = Vocabulary(collect_vocabulary([], LIBRARY, OWN, OwnText(OWN).templates))
    assert OwnText(text.encode()).adds_nothing_to(layers) == (text in HARMLESS_TO_OWN)


def test_a_header_ends_where_another_source_parts_ways():
    assert cuts("abcd", ["ab", "abx", "abcx", "x"], 10**10, with_spare=True) == [2, 3, 4]
    assert cuts("abcd", ["ab", "abx", "abcx", "x"], 10**10, with_spare=False) == [2, 3]


def test_in_a_large_project_a_header_serves_several_sources():
    assert cuts("abc", ["ab"] * 3 + ["a"] * 300, 5 * 10**9, with_spare=True) == [1, 2]
