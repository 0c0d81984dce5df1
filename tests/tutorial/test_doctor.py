"""`doctor` in a checkout. tests/tasks has the faults that it finds."""

import re

from support.harness import toyforge


def test_a_machine_with_no_engine_is_fit_for_toy(toolchain, tmp_path):
    report = toyforge("doctor", env={"DOCKER_HOST": f"unix://{tmp_path}/none"}).check().stdout
    levels = dict(re.findall(r"(?m)^(\w+) +(ok|warning|problem)\b", report))
    assert [levels[topic] for topic in ("platform", "toolchain", "engine")] == ["ok", "ok", "warning"]
    assert "lit" not in levels
