"""`explore --output`, in headless Chromium."""

import os

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from support.harness import ROOT, require, toyforge


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = require("chromium")
    for flag in ("headless", "disable-gpu", "disable-background-networking", "disable-component-update"):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(require("chromedriver"))) as driver:
        driver.set_window_size(1280, 800)
        yield driver


@pytest.fixture
def visit(compilers, browser, tmp_path):
    def open_page(program, status=0):
        assert toyforge("explore", program, "--output", tmp_path / "page.html").status == status
        browser.get((tmp_path / "page.html").as_uri())
        return lambda selector: [
            each.text for each in browser.find_elements("css selector", selector) if each.is_displayed()
        ]

    return open_page


def test_a_source_line_lights_up_its_ir_in_every_step_from_the_keyboard(visit, browser):
    shown = visit(ROOT / "examples/transpose.toy")
    tabs = shown("[role=tab]")
    assert (tabs[:3], tabs[-2:]) == (["AST", "Toy IR", "inline"], ["LLVM IR", "Output"])

    ActionChains(browser).send_keys(Keys.DOWN * 3).perform()
    assert shown("[aria-pressed=true]") == ["  return transpose(m * m);"]
    assert [line.split("toy.")[1][:3] for line in shown(".lit")] == ["mul", "tra", "ret"]
    ActionChains(browser).send_keys(Keys.RIGHT * (tabs.index("toy-to-affine") - 1)).perform()
    assert sum("arith.mulf" in line for line in shown('.lit[data-mark="+"]')) == 2

    browser.find_elements("css selector", "[role=tab]")[-2].click()
    browser.find_element("css selector", '[data-line="9"]').click()
    assert sum("@printf" in line for line in shown(".lit")) == 6
    ActionChains(browser).send_keys(Keys.ESCAPE, Keys.RIGHT).perform()
    assert shown(".lit") == []
    assert shown("[role=tabpanel]")[0].startswith("1.000000 16.000000")
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_a_failing_program_is_shown_up_to_its_error_and_its_text_stays_text(visit, browser, tmp_path):
    comment = "# </section><script>document.title = 'taken'</script><img src=x> {{ 1 + 1 }}"
    program = tmp_path / '<b> "loc(" & co.toy'
    program.write_text(f"def main() {{\n print([1] + [1, 2]); {comment}\n}}\n")
    shown = visit(program, status=1)
    assert shown("[role=tab]") == ["AST", "Toy IR", "Error"]
    assert "must have one shape" in shown("#error")[0]
    assert shown("#source button")[1].endswith(comment)
    assert browser.title == f"{program.name}, pass by pass"
    assert browser.find_elements("css selector", "img, b") == []
