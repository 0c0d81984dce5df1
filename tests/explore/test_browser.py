"""The page of `explore --output` in headless Chromium: what its scripts and styles do."""

import os
import re

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from support.explored import MANY_FUNCTIONS, MATMUL, TO_LLVM, page_of_ir
from support.harness import require, toyforge, wait_until

pytestmark = pytest.mark.slow

# Whether the middle of an element's last character is on top at its place on the screen.
END_IS_IN_VIEW = """
const texts = document.createTreeWalker(arguments[0], NodeFilter.SHOW_TEXT);
let last;
while (texts.nextNode()) if (texts.currentNode.length) last = texts.currentNode;
const range = new Range();
range.setStart(last, last.length - 1);
range.setEnd(last, last.length);
const box = range.getBoundingClientRect();
return arguments[0].contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
"""
IS_IN_VIEW = """(row) => {
  const [box, pane] = [row, row.parentElement].map((each) => each.getBoundingClientRect());
  return box.top + 1 >= pane.top && box.bottom - 1 <= Math.min(pane.bottom, innerHeight);
}"""


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = require("chromium")
    for flag in ("headless", "disable-gpu", "disable-background-networking", "disable-component-update"):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(require("chromedriver"))) as driver:
        yield driver


class Page:
    def __init__(self, browser, path, width=1280, height=760):
        self.browser, self.address = browser, path.as_uri()
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        browser.get("about:blank")
        browser.get(self.address)

    def elements(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].filter((each) => each.offsetParent)"
        return self.browser.execute_script(script, selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return arguments[0].map((each) => each.textContent)", self.elements(selector)
        )

    def text(self, selector):
        [text] = self.texts(selector)
        return text

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def choose(self, step=None, line=None):
        if line:
            self.elements(f'[data-line="{line}"]')[0].click()
        if step:
            self.elements("[role=tab]")[self.texts("[role=tab]").index(step)].click()

    def follow_link(self, text, step):
        self.browser.find_element("link text", text).click()
        wait_until(lambda: self.text("[aria-selected=true]") == step, f"the link leads to {step}", seconds=10)

    def rows_in_view(self, selector):
        script = f"return arguments[0].filter({IS_IN_VIEW}).map((row) => row.textContent)"
        return self.browser.execute_script(script, self.elements(selector))

    def shows_end_of(self, element):
        return self.browser.execute_script(END_IS_IN_VIEW, element)

    def shows_row(self, row):
        return self.browser.execute_script(f"return ({IS_IN_VIEW})(arguments[0])", row)


@pytest.fixture
def page(browser, transpose_page):
    yield Page(browser, transpose_page)
    assert browser.get_log("browser") == []


@pytest.fixture
def matmul(browser, matmul_page):
    yield Page(browser, matmul_page)
    assert browser.get_log("browser") == []


@pytest.fixture
def visit(compilers, browser, tmp_path):
    def open_page(program, *options, status=0, width=1280):
        toyforge("explore", program, *options, "--output", tmp_path / "page.html").refused(status)
        return Page(browser, tmp_path / "page.html", width)

    return open_page


def test_a_source_line_lights_up_its_ir_in_every_step_from_the_keyboard(page, browser):
    tabs = page.texts("[role=tab]")
    assert (tabs[:3], tabs[-2:]) == (["AST", "Toy IR", "inline"], ["LLVM IR", "Output"])

    page.press(Keys.DOWN * 3)
    assert page.text("[aria-pressed=true]") == "  return transpose(m * m);"
    assert [line.split("toy.")[1][:3] for line in page.texts(".lit")] == ["mul", "tra", "ret"]
    page.press(Keys.RIGHT * (tabs.index("convert-toy-to-affine") - 1))
    assert sum("arith.mulf" in line for line in page.texts('.lit[data-mark="+"]')) == 2

    page.choose("LLVM IR", line=9)
    assert sum("@printf" in line for line in page.texts(".lit")) == 6
    page.press(Keys.ESCAPE, Keys.RIGHT)
    assert page.texts(".lit") == []
    assert page.text("[role=tabpanel]").strip().startswith("1.000000 16.000000")
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_a_line_of_a_large_module_lights_up_its_ir(browser, prebuilt, tmp_path):
    page = Page(browser, page_of_ir(tmp_path, MANY_FUNCTIONS + MATMUL, "func.func(convert-linalg-to-loops)"))
    page.choose("convert-linalg-to-loops", line=1005)
    assert any("arith.mulf" in row for row in page.rows_in_view(".lit"))
    assert "@f500" not in page.text("[role=tabpanel]")
    assert browser.get_log("browser") == []


def test_changed_operands_are_marked_and_the_footer_is_true(page):
    page.choose("cse #2")
    assert page.text("#summary") == "cse #2: +0 \u22122, ~2 with other operands, in @main"
    assert [line.strip() for line in page.texts('[data-mark="~"]')] == ["%1 = arith.mulf %0, %0 : f64"] * 2
    idle = page.text("footer").partition(": ")[2].split(", ")
    assert "cse #1" in idle
    assert set(idle).isdisjoint(page.texts("[role=tab]"))
    assert "toy-optimize-loops" not in idle


def test_a_lines_new_ir_is_in_view_with_a_count_and_next_and_previous(page):
    page.choose("convert-toy-to-llvm", line=7)
    count = len(page.elements('.lit:not([data-mark="-"])'))
    assert page.text("#found").startswith(f"{count} lines from line 7, place 1 of 2.")
    first = next(row for row in page.elements(".current") if "llvm.store" in row.text)
    assert (first.get_attribute("data-mark"), page.shows_row(first)) == ("+", True)

    page.elements("#next")[0].click()
    assert "place 2 of 2." in page.text("#found")
    assert (page.shows_row(page.elements(".current")[0]), page.shows_row(first)) == (True, False)
    page.press("p")
    assert page.shows_row(first)


def test_a_line_that_llvm_folds_names_the_optimizer(page):
    page.choose("Output", line=3)
    assert page.text("#found").startswith("The IR of line 3 was removed by LLVM's optimizer.")
    page.follow_link("LLVM's optimizer", step="LLVM IR")
    assert page.texts(".lit") == []
    last_pass = page.texts("[role=tab]")[-3]
    page.follow_link(last_pass, step=last_pass)
    assert any("llvm.fmul" in row for row in page.rows_in_view(".current"))
    page.choose(line=1)
    assert page.text("#found") == "Nothing here comes from line 1."


def test_in_llvm_ir_a_loop_is_one_place_and_a_call_leads_to_its_callee(visit, tmp_path):
    (tmp_path / "call.toy").write_text(
        "def f(m) {\n return m * m;\n}\ndef main() {\n var a = f([1, 2]);\n var b = f(a);\n print(b);\n}"
    )
    page = visit(tmp_path / "call.toy", "--no-opt")
    page.choose("LLVM IR", line=7)
    assert "place" not in page.text("#found")
    page.choose(line=6)
    assert page.text("#found") == "The IR of line 6 counts as line 2's in LLVM IR."
    page.elements("#found a")[0].click()
    wait_until(lambda: page.text("[aria-pressed=true]") == " return m * m;", "the callee is chosen", seconds=10)
    assert all(any(word in row for row in page.rows_in_view(".current")) for word in ("phi", "fmul", "store"))


def test_a_loop_is_one_place_and_opens_at_its_work(matmul):
    matmul.choose(line=5)
    for step in TO_LLVM.split(", "):
        matmul.choose(step)
        assert re.fullmatch(r"\d+ lines from line 5\.", matmul.text("#found")), step
        assert re.search("mulf|fmul", "".join(matmul.rows_in_view(".current"))), step


def test_the_pass_that_removed_a_line_is_named_with_a_link(matmul):
    remover = "convert-linalg-to-affine-loops"
    matmul.choose("IR", line=2)
    assert matmul.text("#found") == f"1 line from line 2. Later removed by {remover}."
    matmul.choose("canonicalize")
    assert matmul.text("#found") == f"The IR of line 2 was removed by {remover}."
    matmul.elements("#removed")[0].click()
    matmul.follow_link(remover, step=remover)
    assert [row.strip() for row in matmul.rows_in_view('[data-mark="-"]')] == ["%c7_i32 = arith.constant 7 : i32"]


def test_a_lines_story_goes_on_through_an_inner_pass(browser, call_page):
    page = Page(browser, call_page)
    steps = page.texts("[role=tab]")
    inner = steps[2]
    assert inner.startswith("canonicalize")
    page.choose(line=4)
    for step in steps:
        page.choose(step)
        assert page.text("#found") == "1 line from line 4.", step
        assert "5 : i32" in page.text(".current")
    page.choose(line=6)
    assert page.text("#found") == "The IR of line 6 was removed by inline."
    page.choose(inner)
    assert page.text("#found") == "1 line from line 6. Later removed by inline."
    page.choose("inline", line=3)
    page.follow_link(f"{inner}, inside inline", step=inner)
    assert "arith.addi" in page.text('.current[data-mark="-"]')


def test_arrows_work_after_a_click_in_the_ir_and_scroll_after_tab(matmul):
    matmul.elements("[role=tabpanel] div")[3].click()
    matmul.press(Keys.RIGHT * 3)
    assert matmul.text("[aria-selected=true]") == "convert-to-llvm"
    matmul.press(Keys.TAB, Keys.RIGHT)
    [pane] = matmul.elements("[role=tabpanel]")
    wait_until(lambda: pane.get_property("scrollLeft"), "the pane scrolls", seconds=10)
    pane.click()
    matmul.press(Keys.DOWN)
    assert matmul.text("[aria-pressed=true]").startswith("func.func")


def test_a_reload_keeps_the_place_and_the_view(page, browser):
    page.choose("convert-toy-to-llvm", line=3)
    page.press("wn")
    browser.execute_script("arguments[0].scrollTop -= 300", page.elements("[role=tabpanel]")[0])

    def view():
        return page.text("#found"), page.rows_in_view("[role=tabpanel] div")

    before, address = view(), browser.current_url
    browser.refresh()
    assert view() == before
    browser.get("about:blank")
    browser.get(address)
    assert page.text("#found") == before[0]


def test_ir_that_does_not_parse_has_its_error_in_the_pane(prebuilt, browser, tmp_path):
    page = Page(browser, page_of_ir(tmp_path, "func.func @f() {\n  %a = <b>\n}\n", "cse", status=1))
    assert re.match(r"(?s)\s*input\.mlir:2:\d+: error: .*%a = <b>", page.text("[role=tabpanel]"))


@pytest.mark.parametrize(("width", "height"), [(360, 640), (390, 664), (667, 320), (844, 340)])
def test_a_phone_has_the_marked_ir_in_view_and_large_targets(browser, matmul_page, width, height):
    page = Page(browser, matmul_page, width, height)
    page.choose("convert-scf-to-cf", line=5)
    assert browser.execute_script("return [document.body.scrollWidth, document.body.scrollHeight]") == [width, height]
    assert page.elements("[role=tabpanel]")[0].rect["height"] > height / 2
    assert any("arith.mulf" in row for row in page.rows_in_view(".lit"))
    assert page.rows_in_view("[aria-pressed=true]")
    assert min(each.rect["height"] for each in page.elements("button, label")) >= 44
    assert min(each.rect["height"] for each in page.elements("[data-line]")) >= 36
    assert all(
        tab.get_property("scrollWidth") <= tab.get_property("clientWidth") for tab in page.elements("[role=tab]")
    )


def test_the_keyboard_reaches_the_ends_of_long_lines(browser, transpose_page):
    page = Page(browser, transpose_page, width=900)
    rows = [page.elements('[data-line="11"]')[0], page.elements('[data-from="7"]')[0]]
    for keys, is_in_view in ((Keys.END, True), (Keys.HOME, False), ("w", True)):
        page.press(keys)
        assert [page.shows_end_of(row) for row in rows] == [is_in_view] * 2


def test_source_can_be_selected_and_ir_is_coloured(page, browser):
    start, end = (page.elements(f'[data-line="{number}"]')[0] for number in (7, 8))
    drag = ActionChains(browser).move_to_element_with_offset(start, 2 - start.rect["width"] // 2, 0).click_and_hold()
    drag.move_to_element(start).move_to_element_with_offset(end, 200, 0).release().perform()
    selected = browser.execute_script("return getSelection().toString()")
    assert selected.strip().splitlines() == ["var wide = [[1, 2, 3], [4, 5, 6]];", "  var tall = [[0.5], [1.5]];"]
    assert page.texts("[aria-pressed=true]") == []

    kinds = ("operation", "value", "type", "number")
    assert [page.texts(f".{kind}")[1] for kind in kinds] == ["toy.func", "%0", "*xf64", "2.000000e+00"]
    assert len({page.elements(f".{kind}")[0].value_of_css_property("color") for kind in kinds}) == 4


def test_a_long_program_on_a_phone_follows_the_address_and_back(visit, browser, tmp_path):
    lines = [f"  var a{index + 1} = a{index} + a0;" for index in range(61)]
    (tmp_path / "long.toy").write_text("\n".join(["def main() { var a0 = [1, 2];", *lines, "  print(a61);", "}"]))
    page = visit(tmp_path / "long.toy", "--chapter", "5", width=390)
    assert page.elements("[role=tabpanel]")[0].rect["height"] > 760 / 2

    def is_at(step, line):
        wait_until(lambda: page.texts(f'[aria-pressed=true][data-line="{line}"]'), "the page follows", seconds=10)
        assert page.texts("[role=tab]").index(page.text("[aria-selected=true]")) == step
        return page.shows_row(page.elements("[aria-pressed=true]")[0]) and page.shows_row(page.elements(".current")[0])

    browser.get(f"{page.address}#step=2&line=60")
    assert is_at(2, 60)
    browser.get(f"{page.address}#step=1&line=12")
    assert is_at(1, 12)
    page.choose(line=13)
    browser.back()
    assert is_at(1, 12)
    browser.back()
    assert is_at(2, 60)


def test_a_warning_and_an_error_point_at_their_lines_and_the_users_text_stays_text(visit, browser, tmp_path):
    comment = "# error: </pre></section><script>document.title = 'taken'</script><img src=x> {{ 1 + 1 }}"
    program = tmp_path / '<b> "loc(" & co.toy'
    program.write_text(f"def main() {{\n print([1] + [1, 2]); {comment}\n return;\n print(1);\n}}\n")
    page = visit(program, status=1, width=390)
    assert page.texts("[role=tab]") == ["AST", "Toy IR", "toy-infer-shapes"]
    assert page.text(".failure[aria-selected=true]") == "toy-infer-shapes"
    assert page.texts("#messages button") == ["toy-infer-shapes, line 2", "Toy IR, line 4"]
    error, warning = page.texts("#messages pre")
    assert ("must have one shape" in error, "never runs" in warning) == (True, True)
    assert page.text("#source .error[aria-pressed=true]").endswith(comment)
    assert any("toy.add" in line for line in page.texts(".lit"))
    assert page.shows_end_of(page.elements("#messages pre")[0])
    assert browser.execute_script(
        "return [...document.querySelectorAll('pre, html')].every((each) => each.scrollWidth <= 390)"
    )

    page.elements("#messages button")[1].click()
    assert page.text("#source .warning[aria-pressed=true]") == " print(1);"
    assert browser.title == f"{program.name}, pass by pass"
    assert browser.find_elements("css selector", "img, b") == []


def test_a_program_that_does_not_parse(visit, tmp_path):
    (tmp_path / "wrong.toy").write_text("def main() {\n  print(;\n}")
    page = visit(tmp_path / "wrong.toy", status=1)
    assert (page.text("#summary"), page.text("#source .error")) == ("AST: failed", "  print(;")
    assert "wrong.toy:2:9: error: " in page.text("[role=tabpanel]")
