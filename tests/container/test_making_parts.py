"""Parts are made in the container too, and outlast it."""

import pytest
from support.harness import toyforge
from support.sdk_project import UNIT_TESTS, llvm_archive
from support.tiny_project import TinyProject


@pytest.mark.slow
def test_a_part_is_built_in_the_container_and_serves_its_shell_and_the_host(image, tmp_path):
    env = {"TOYFORGE_HOME": str(tmp_path / "a cache"), "TOYFORGE_LLVM_SOURCE": str(llvm_archive("21.1.8"))}
    project = TinyProject(tmp_path / "a project", env | {"TOYFORGE_TOOLCHAIN": "prebuilt"}).write(UNIT_TESTS)
    result = project("test", "--container").refused(1, "Making llvm_gtest")
    assert result.stdout.endswith("1 passed, 1 failed\n")
    project("shell", "--command", "test -f /opt/toyforge/overlay/parts/gtest/lib/libllvm_gtest.a").check()

    on_host = toyforge("toolchain-install", "prebuilt").check().stdout.strip()
    result = project("test", toolchain=on_host).refused(1)
    assert result.stdout.endswith("1 passed, 1 failed\n")
    assert "Making" not in result.stderr
