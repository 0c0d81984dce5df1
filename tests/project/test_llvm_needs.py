"""Which of LLVM's libraries and tools a project's files name."""

import pytest
from support.harness import ROOT
from support.submissions import write_files

from toyforge.project.llvm_needs import targets_needed
from toyforge.project.llvm_targets import cost_of_building
from toyforge.toolchain.site import Site

CMAKE = {
    "target_link_libraries(a PRIVATE MLIRIR $<$<BOOL:${b}>:MLIRPass> -lLLVMCore)": "LLVMCore MLIRIR MLIRPass",
    "add_mlir_library(MLIROwn a.cpp DEPENDS MLIROwnIncGen LINK_COMPONENTS Core LINK_LIBS m)": "LLVMCore",
    '# MLIRPass\n#[=[\nlink(MLIRPass)]=]\nmessage(STATUS MLIRPass mlir-opt)\nLINK (a "#" MLIRIR)': "MLIRIR",
    "set(LLVM_LINK_COMPONENTS Core)\nlist(APPEND LLVM_LINK_COMPONENTS native)": "LLVMCore LLVMnative",
    'set(parts "core;ipo" ${parts})\nllvm_map_components_to_libnames(out ${parts})': "LLVMcore LLVMipo",
    "llvm_config(a USE_SHARED ${LLVM_TARGETS_TO_BUILD})": "LLVMAllTargets",
    "if(X86 IN_LIST LLVM_TARGETS_TO_BUILD)\nendif()": "",
    "execute_process(COMMAND llvm-config --libs core OUTPUT_VARIABLE out)": "LLVMcore llvm-config",
    "foreach(each Func SCF)\nlink(a MLIR${each}Dialect)\nendforeach()": "MLIRFuncDialect MLIRSCFDialect",
    "get_property(used GLOBAL PROPERTY MLIR_DIALECT_LIBS)\nlink(a ${used})": "MLIR_DIALECT_LIBS",
    "get_property(spare GLOBAL PROPERTY MLIR_DIALECT_LIBS)": "",
    "add_mlir_pdll_library(a a.pdll a.inc)\ntablegen(LLVM a.inc)": "llvm-tblgen mlir-pdll",
    "add_test(NAME a COMMAND ${LLVM_TOOLS_BINARY_DIR}/opt)\nadd_test(NAME b COMMAND fork-tool)": "fork-tool opt",
    "foreach(opt a)\nuse(${opt} /opt /opt/llvm-20/bin own-opt)\nendforeach()": "",
    "add_executable(mlir-own a.cpp)\nadd_executable(mlir-opt IMPORTED)": "mlir-opt",
}


@pytest.mark.parametrize(("code", "names"), CMAKE.items())
def test_cmake_code(tmp_path, code, names):
    (tmp_path / "CMakeLists.txt").write_bytes(b"\xef\xbb\xbf" + code.replace("\n", "\r\n").encode())
    assert targets_needed(tmp_path) == tuple(names.split())


def test_tests_and_their_configuration(tmp_path):
    files = {
        "CMakeLists.txt": "add_llvm_tool(own a.cpp)",
        "checks/lit.cfg.py": 'tools = ["mlir-opt", "llc", ToolSubst("%jit", FindTool("lli"))]\nopt = 1  # "llvm-as"',
        "checks/a.own": "// RUN: own --mlir-timing %s.opt | %opt | not llc | sed 1d\n// llvm-dis",
        "test/b.mlir": "// RUN: own %mlir_runner_utils",
        "README.md": "RUN: mlir-translate",
        "build/CMakeCache.txt": "",
        "build/a.cmake": "link(MLIRPass)",
    }
    assert targets_needed(write_files(tmp_path / "project", files)) == ("llc", "lli", "mlir_runner_utils")


def test_the_cost_follows_what_is_linked_and_the_jobs(tmp_path):
    def cost(libraries, jobs):
        (tmp_path / "CMakeLists.txt").write_text(f"target_link_libraries(a {libraries})")
        number, unit = cost_of_building(Site(ROOT / "llvm", tmp_path, jobs=jobs), tmp_path).split()[1:3]
        return float(number) * {"minutes": 1, "hours": 60}[unit]

    assert cost("MLIRIR", 1) < cost("MLIRLLVMDialect", 1) < cost("MLIRExecutionEngine", 1) < cost("mlir-opt", 1)
    assert cost("mlir-opt", 4) == pytest.approx(cost("mlir-opt", 1) / 4, abs=5)
