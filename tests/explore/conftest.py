"""Pages that the tests with and without a browser share."""

import pytest
from support.explored import CALL, MATMUL, TO_LLVM, page_of_ir
from support.harness import toyforge


@pytest.fixture(scope="session")
def matmul_page(prebuilt, once):
    return once("matmul-page", lambda folder: page_of_ir(folder, MATMUL, TO_LLVM)) / "page.html"


@pytest.fixture(scope="session")
def call_page(prebuilt, once):
    return once("call-page", lambda folder: page_of_ir(folder, CALL, "inline, convert-to-llvm")) / "page.html"


@pytest.fixture(scope="session")
def transpose_page(compilers, once):
    def write_page(folder):
        toyforge("explore", "examples/transpose.toy", "--output", folder / "page.html").check()

    return once("transpose-page", write_page) / "page.html"
