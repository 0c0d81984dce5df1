"""Chapter 9, as far as it can be checked without a GPU. test_native.py checks the kernels' values."""

import re
from collections import Counter
from importlib.metadata import distribution

import pytest
from support.compilers import main
from support.harness import ROOT, require, run, toyforge

pytestmark = pytest.mark.slow

EXAMPLES = sorted((ROOT / "examples").glob("*.toy"))
PRODUCT = ROOT / "examples/product.toy"


def from_nvidia(package, path):
    return distribution(f"nvidia-{package.replace('_', '-')}-cu12").locate_file(f"nvidia/{package}/{path}")


@pytest.fixture(scope="module")
def program(later_compilers, tmp_path_factory):
    path = tmp_path_factory.mktemp("cuda") / "program"
    toyforge("compile", PRODUCT, "--gpu", "cuda", "--output", path).check()
    return path


@pytest.fixture(scope="module")
def logging_driver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    headers = from_nvidia("cuda_runtime", "include")
    source = ROOT / "tests/support/logging_cuda.c"
    run(require("cc"), "-shared", "-fPIC", f"-I{headers}", source, "-o", folder / "libcuda.so.1").check()
    return {"LD_LIBRARY_PATH": str(folder)}


@pytest.mark.parametrize("arch", ["sm_75", "sm_90"])
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_ptxas_accepts_the_kernels(later_compilers, tmp_path, example, arch):
    later_compilers(9, "", example, "-emit=ptx", "-arch", arch, "-o", tmp_path / "kernels.ptx").check()
    ptxas = from_nvidia("cuda_nvcc", "bin/ptxas")
    report = run(ptxas, "--verbose", "-arch", arch, "kernels.ptx", cwd=tmp_path).check().stderr
    launches = later_compilers.dump(9, example.read_text(), "mlir-gpu").count("gpu.launch_func")
    assert report.count("Compiling entry function") == report.count("0 bytes spill stores") == launches


@pytest.mark.parametrize("arch", ["gfx90a", "gfx1100"])
def test_the_code_object_is_read_and_disassembled(later_compilers, prebuilt, tmp_path, arch):
    path = tmp_path / "kernels.hsaco"
    toyforge("run", PRODUCT, "--chapter", "9", "--emit", "hsaco", "--", "-arch", arch, "-o", path).check()
    notes = run(prebuilt.prefix / "bin/llvm-readobj", "--file-header", "--notes", path).check().stdout
    assert f"EF_AMDGPU_MACH_AMDGCN_{arch.upper()}" in notes
    assert re.findall(r"\.symbol: +(\S+)", notes) == ["kernel0.kd", "kernel1.kd", "kernel2.kd"]
    code = run(prebuilt.prefix / "bin/llvm-objdump", "--disassemble", path).check().stdout
    assert "v_mul_f64" in code
    assert "global_store" in code
    assert "unknown" not in code


def test_wrong_calls(later_compilers):
    source = main("print([1] + [2])")
    later_compilers(9, source, "-emit=ptx", "-arch=gfx90a").refused(2, "-arch takes")
    later_compilers(9, source, "-emit=hsaco", "-arch=sm_75").refused(2, "-arch takes")
    later_compilers(9, source, "-emit=jit", "-cuda").refused(2, "-cuda goes with")
    later_compilers(9, source, "-emit=hsaco", env={"PATH": "/nowhere"}).refused(1, "needs ld.lld")


def test_the_runtime_declares_each_function_as_cuda_h_does(tmp_path):
    (tmp_path / "check.c").write_text(f"""
        #include <cuda.h>
        #include "{ROOT}/toy/runtime/cuda.c"
        #define SAME(name, ...) _Static_assert(__builtin_types_compatible_p(typeof(&name), typeof(driver.name)), #name);
        DRIVER_API(SAME)
        _Static_assert(sizeof(CUresult) == sizeof(int) && sizeof(CUdevice) == sizeof(int) && CUDA_SUCCESS == 0, "ints");
        _Static_assert(__builtin_types_compatible_p(CUdeviceptr, unsigned long long), "addresses");
    """)
    headers = from_nvidia("cuda_runtime", "include")
    run(require("cc"), "-Wall", "-Werror", "-fsyntax-only", f"-I{headers}", tmp_path / "check.c").check()


def test_without_a_driver_the_program_says_so(program, tmp_path):
    # An empty file hides the driver of a machine that has one.
    (tmp_path / "libcuda.so.1").touch()
    run(program, env={"LD_LIBRARY_PATH": str(tmp_path)}).refused(1, "there is no CUDA driver")


def test_what_the_program_asks_of_the_driver(program, logging_driver):
    log = run(program, env=logging_driver).check().stderr.splitlines()
    assert log[:3] == ["cuInit 0 0", "cuCtxSetCurrent 0 0", "cuModuleLoadData 1 1"]
    work = [line for line in log if line.startswith(("cuMemcpy", "cuLaunchKernel"))]
    assert work == [*["cuMemcpy 48 0"] * 2, *["cuLaunchKernel 1 256"] * 3, "cuMemcpy 32 0"]
    calls = Counter(line.split()[0] for line in log)
    assert calls["cuMemAlloc_v2"] == calls["cuMemFree_v2"] == 4


@pytest.mark.parametrize("function", ["cuInit", "cuMemAlloc_v2", "cuLaunchKernel"])
def test_a_failure_of_the_driver_is_an_error(program, logging_driver, function):
    run(program, env=logging_driver | {"FAIL": function}).refused(1, f"CUDA's {function} failed: out of memory")


def test_kernels_that_do_not_load_name_what_they_need(program, logging_driver):
    result = run(program, env=logging_driver | {"FAIL": "cuModuleLoadData"})
    for words in ("cuModuleLoadData failed: out of memory", "driver 520", "sm_75 or later", "-arch"):
        result.refused(1, words)


@pytest.mark.parametrize("redirection", ["> /dev/full", ">&-", "<&- >&-"])
def test_output_that_cannot_be_written_is_an_error(program, logging_driver, redirection):
    run("sh", "-c", f'"$0" {redirection}', program, env=logging_driver).refused(1, "cannot write the program's output")


def test_a_long_program_shares_its_kernels_and_frees_all(later_compilers, logging_driver, tmp_path):
    source = tmp_path / "long.toy"
    source.write_text(main("var a = [[1, 1], [0, 1]]", "var b = a" + " @ a" * 20, *["print(b)"] * 20))
    # A fill and a product for `a @ a`, and for all the rest.
    assert later_compilers.dump(9, source.read_text(), "ptx").count(".entry") == 4
    toyforge("compile", source, "--gpu", "cuda", "--output", tmp_path / "long", "--", "-arch", "sm_60").check()
    log = run(tmp_path / "long", env=logging_driver).check().stderr.splitlines()
    calls = Counter(line.split()[0] for line in log)
    assert (calls["cuLaunchKernel"], calls["cuMemcpy"]) == (40, 21)
    assert calls["cuMemAlloc_v2"] == calls["cuMemFree_v2"] == 21
    assert "sm_60 or later" in run(tmp_path / "long", env=logging_driver | {"FAIL": "cuModuleLoadData"}).stderr
