"""The docs name every task, option and setting, and their links lead somewhere."""

import re
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest
from support.harness import ROOT

from toyforge.base.settings import ProjectSettings, Settings
from toyforge.tasks.program import namespace

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
# docs/commands.md describes these once, for all tasks.
COMMON_OPTIONS = {"--toolchain", "--container", "--jobs", "-D"}


def without_code_blocks(page):
    return re.sub(r"(?ms)^ *(`{3,}).*?^ *\1", "", page.read_text())


def anchors_of(page):
    """Make an anchor of each heading, as GitHub does. A repeated one gets a number."""
    anchors, seen = set(), Counter()
    for heading in re.findall(r"(?m)^#+ +(.*\S)", without_code_blocks(page)):
        text = re.sub(r"\]\([^)]*\)", "", heading)
        anchor = re.sub(r"[^\w -]", "", text).lower().replace(" ", "-")
        anchors.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return anchors


def leads_somewhere(link, page):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = page.parent / unquote(address.path) if address.path else page
    if not address.fragment:
        return target.exists()
    return target.is_file() and target.suffix == ".md" and address.fragment in anchors_of(target)


def broken_links(page):
    prose = re.sub(r"`[^`\n]*`", "", without_code_blocks(page))
    links = re.findall(r"\]\(([^)\s]+)[^)]*\)", prose) + re.findall(r"(?m)^\[[^]]+\]: +(\S+)", prose)
    return [link for link in links if not leads_somewhere(link, page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    assert broken_links(page) == []


def test_a_broken_link_would_be_found(tmp_path):
    (tmp_path / "other.md").write_text("# The `-opt` flag\n## Again\n## Again\n```sh\n# comment\n```\n")
    good = ["other.md", "other.md#the--opt-flag", "other.md#again-1", "#top", "."]
    bad = ["gone.md", "other.md#again-2", "other.md#comment", "#again"]
    links = " ".join(f"[`text`]({link})" for link in good + bad)
    (tmp_path / "page.md").write_text(f"# Top\n{links} `f[0](code)`\n")
    assert broken_links(tmp_path / "page.md") == bad


@pytest.mark.parametrize("context", namespace.to_contexts(), ids=lambda context: context.name)
def test_a_task_has_a_row_with_all_its_options(context):
    row = "".join(re.findall(rf"(?m)^\| `{context.name}[ `].*", (ROOT / "docs/commands.md").read_text()))
    assert row
    word = namespace[context.name].optional_word
    options = {flag for flag, option in context.flags.items() if not (option.positional or option.name == word)}
    named = {f"--{name}" for name in re.findall(r"--(?:no-)?([\w-]+)", row)}
    if context.name.startswith("toolchain-"):
        options.discard("--name")  # Another spelling of the bare name.
    assert options - COMMON_OPTIONS - named == set()


@pytest.mark.parametrize(("settings", "page"), [(Settings, "settings.md"), (ProjectSettings, "projects.md")])
def test_every_setting_is_described(settings, page):
    text = (ROOT / "docs" / page).read_text()
    assert [key for key in settings.__struct_fields__ if f"`{key}`" not in text] == []
