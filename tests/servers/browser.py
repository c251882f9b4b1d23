"""Headless Chromium, driven as a person would drive it."""

import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from driver import PATIENCE

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)

    def resize(self, width, height):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", dict(
            width=width, height=height, deviceScaleFactor=1, mobile=False))

    def download_here(self):
        self.driver.execute_cdp_cmd("Page.setDownloadBehavior",
                                    dict(behavior="allow", downloadPath=str(Path.cwd())))

    def open(self, port, path):
        self.driver.get("about:blank")
        self.driver.get(f"http://127.0.0.1:{port}{path}")

    def until(self, condition):
        wait = WebDriverWait(self.driver, PATIENCE, 0.05, [StaleElementReferenceException])
        try:
            return wait.until(lambda _: condition())
        except Exception as error:
            raise AssertionError(f"it never happened; the page says:\n{self.text()}") from error

    def all(self, css):
        return [each for each in self.driver.find_elements("css selector", css)
                if each.is_displayed()]

    def find(self, css, text=""):
        return self.until(lambda: next((each for each in self.all(css) if text in each.text), None))

    def text(self, css="body"):
        return self.script("return document.querySelector(arguments[0])?.innerText ?? ''", css)

    def shows(self, *texts, inside="body"):
        self.until(lambda: all(text in self.text(inside) for text in texts))

    def click(self, text, css="button, a"):
        self.until(lambda: self.find(css, text).click() or True)

    def type(self, css, *keys):
        self.find(css).clear()
        self.find(css).send_keys(*keys)

    def choose(self, css, text):
        self.until(lambda: text in self.options(css))
        Select(self.find(css)).select_by_visible_text(text)

    def options(self, css):
        return [option.text for option in Select(self.find(css)).options]

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def charted(self, label):
        """The values of each series of the first chart that has a series of this name."""
        def read():
            charts = self.script(
                "return Object.values(Chart.instances).map((chart) => Object.fromEntries("
                "chart.data.datasets.map((set) => [set.label, set.data.map(({y}) => y)])))")
            return next((chart for chart in charts if chart.get(label)), None)
        return self.until(read)

    def errors(self):
        """What scripts have thrown, and what the page's policy has blocked, since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
