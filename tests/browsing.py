"""Real browsers, driven as a reader would use them. `make test-browsers` sets up what they need."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

BROWSERS = ("chromium", "firefox")
LAPTOP, PHONE = (1280, 800), (375, 700)


def program(*names):
    """Given its path, Selenium downloads nothing."""
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"{names[0]} is not on the PATH. docs/architecture.md says what the browser tests need."
    return path


def start(name, downloads):
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.binary_location = program("firefox-esr", "firefox")
        options.add_argument("--headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.enable_bidi = True
        return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "google-chrome")
    for flag in ("--headless", "--disable-background-networking", "--disable-component-update", "--disable-quic"):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.enable_bidi = True
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


class Reader:
    def __init__(self, name, downloads):
        self.name = name
        self.downloads = downloads
        self.driver = start(name, downloads)
        self.driver.script.pin("() => addEventListener('error', (fault) => (window.fault = fault.message))")

    def leave(self):
        fault = self.ask("window.fault")
        self.driver.get("about:blank")
        assert not fault, fault

    def open(self, address, size=LAPTOP):
        self.leave()
        viewport = {"width": size[0], "height": size[1]}
        self.driver.browsing_context.set_viewport(context=self.driver.current_window_handle, viewport=viewport)
        self.driver.get(address)
        return self

    def ask(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def until(self, expression):
        WebDriverWait(self.driver, 10, 0.05).until(lambda _: self.ask(expression))

    def all(self, selector, expression="node.textContent"):
        """The expression's value for each node."""
        return self.ask(f"[...document.querySelectorAll(arguments[0])].map((node) => {expression})", selector)

    def boxes(self, selector):
        return self.all(selector, "node.getBoundingClientRect().toJSON()")

    def node(self, selector):
        node = self.driver.find_element(By.CSS_SELECTOR, selector)
        self.ask("arguments[0].scrollIntoView({block: 'center'})", node)
        return node

    def choose(self, menu, text):
        Select(self.node(f"#{menu}")).select_by_visible_text(text)

    def chosen(self, menu):
        return self.all(f"#{menu}", "node.selectedOptions[0].text")[0]

    def find(self, text):
        field = self.node("#find")
        field.clear()
        field.send_keys(text)

    def points(self):
        """Each item's place on the screen, with y upwards."""
        names, boxes = self.all("#plot .point", "node.dataset.item"), self.boxes("#plot .point")
        middles = [(box["x"] + box["width"] / 2, -box["y"] - box["height"] / 2) for box in boxes]
        return dict(zip(names, middles, strict=True))
