"""`tblgen`, which shows what TableGen generates for one operation."""

from support.harness import toyforge


def test_the_class_of_one_operation_as_a_chapter_has_it(toolchain):
    early, late = (toyforge("tblgen", "transpose", "--chapter", each).check().stdout for each in (2, 4))
    assert "class TransposeOp " in early
    assert "class AddOp " not in early
    assert ("inferShapes" in early, "inferShapes" in late) == (False, True)


def test_its_code_and_its_page(toolchain):
    assert "TransposeOp::parse(" in toyforge("tblgen", "toy.transpose", "--show", "defs").check().stdout
    assert "Rows become columns" in toyforge("tblgen", "transpose", "--show", "doc").check().stdout


def test_an_operation_that_the_chapter_lacks(toolchain):
    toyforge("tblgen", "cast", "--chapter", "3").refused(2, "chapter 3 has no operation cast")
    toyforge("tblgen", "add", "--chapter", "1").refused(2, "has no operations")
