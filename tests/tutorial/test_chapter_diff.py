"""`diff`, which shows what a chapter adds."""

from support.harness import toyforge


def test_it_shows_where_a_feature_plugs_in_and_then_the_features_files():
    text = toyforge("diff", "--chapter", "3").check().stdout
    assert text.startswith("# Chapter 3 adds simplify")
    assert text.index("+  let hasCanonicalizer") < text.index("+++ chapter3/lib/Dialect/Canonicalize.cpp")
    assert "Lexer" not in text


def test_all_of_the_first_chapter_is_new():
    lines = toyforge("diff", "--chapter", "1", "--summary").check().stdout.splitlines()
    assert any(line.startswith("new     lib/Frontend/Lexer.cpp (+") for line in lines)
    assert {line.split()[0] for line in lines} == {"#", "new"}
