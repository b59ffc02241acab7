"""Real, headless Chromium, which can resolve no name and so stays on loopback."""

import importlib.util
import os
import shutil

import pytest

from support.needs import need

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--disable-dev-shm-usage", "--hide-scrollbars",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Browser:
    """Elements are named by CSS selectors. `driver` is Selenium's."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, url, width=1280, scheme="light"):
        self.resize(width)
        self.prefer(scheme)
        self.driver.get(url)

    def prefer(self, scheme):
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def resize(self, width, height=900):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector):
        """Of the visible elements. It reads them in one step, as a refresh may replace them."""
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".filter(e => e.checkVisibility()).map(e => e.innerText)", selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def type(self, selector, text):
        self.find(selector).clear()
        self.find(selector).send_keys(text)

    def press(self, keys):
        """Wherever the focus is."""
        self.driver.switch_to.active_element.send_keys(keys)

    def paste(self, selector, text):
        self.run("const box = document.querySelector(arguments[0]); box.value = arguments[1];"
                 "box.dispatchEvent(new Event('input', {bubbles: true}))", selector, text)

    def choose(self, selector, title):
        self.find(selector).find_element("xpath", f"option[.='{title}']").click()

    def scrolls_sideways(self):
        """Or has something that sticks out of its card."""
        return self.run("return [document.documentElement, ...document.querySelectorAll('.card')]"
                        ".some(box => box.scrollWidth > box.clientWidth)")

    def errors(self):
        """Exceptions, and breaches of the content security policy, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] == "SEVERE" and entry["source"] != "network"]

    def screenshot(self, path):
        """Of the whole page."""
        width, height = self.run("return [innerWidth, document.body.scrollHeight]")
        self.resize(width, height)
        self.driver.save_screenshot(str(path))
        self.resize(width)


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    program, chromedriver = shutil.which("chromium"), shutil.which("chromedriver")
    need(program and chromedriver and importlib.util.find_spec("selenium"),
         "the dashboard's tests need chromium, chromedriver and Python's selenium")
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in [*FLAGS, *as_root, f"--user-data-dir={tmp_path_factory.mktemp('chromium')}"]:
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(chromedriver), options=options) as driver:
        yield driver


@pytest.fixture
def browser(chromium):
    """Fails the test if the page throws, or breaks its content security policy."""
    page = Browser(chromium)
    yield page
    chromium.get("about:blank")
    assert page.errors() == []
