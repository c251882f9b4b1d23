"""Each page of the console, in Chromium, against a real daemon."""

import shlex
import time
from pathlib import Path
from urllib.parse import quote

import pytest
from selenium.webdriver import Keys

from admin import Admin, Alisa
from archive_suite import archive
from browser import Browser
from driver import config, free_port, run, script, wait_until

PAGES = ["Overview", "Streams", "SQL", "Rules", "Rollups", "Logs", "Nodes"]
MARKUP = "<img src=x onerror=alert(1)><b>'\"\\"
STREAM = "<stream app> | from alisa | {} | </stream>"


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium, start):
    chromium.resize(1300, 1000)
    chromium.errors()
    yield chromium
    errors = chromium.errors()
    chromium.driver.get("about:blank")
    assert errors == []


def daemon(start, blocks="", rules="", **keys):
    return Alisa(start, f"{STREAM.format(rules)} | {blocks} | {archive('', pattern='alisa')} | "
                 "<match> | type null | </match>", **keys)


def test_overview(start, browser):
    failing = f"<filter alisa> | type copy | <match> | type forward | host 127.0.0.1 | " \
              f"port {free_port()} | flush_interval 0 | </match> | </filter>"
    logs = daemon(start, failing, "<rule errors> | trigger level > 3 | on_change | </rule>")
    other = start("-stream", "other")
    browser.open(logs.port, "/admin/")
    browser.shows("All is well", "one-liner, stream other", str(other.pid))
    logs.post({"level": 4}, "junk", appId="shop")
    browser.shows("errors is firing for 1 key", "is failing, with", "Records have been rejected",
                  'an entry of app "shop": it is not an object')
    browser.until(lambda: max(browser.charted("accepted")["accepted"]) > 0)
    browser.click("errors")
    browser.shows("errors: It is firing")


def test_streams(start, browser):
    logs = daemon(start)
    browser.open(logs.port, "/#/streams")
    browser.shows("The window is empty")
    logs.post({"title": "first", 'odd "ms': "10ms"}, {'odd "ms': "30ms"}, appId="shop")
    browser.shows("first", "2 rows")
    assert "title" not in [chip.text for chip in browser.all("button.chip")]
    browser.click('odd "ms')
    assert browser.charted("average") == {"average": [20], "least": [10], "most": [30]}
    browser.click("Pause")
    logs.post({"title": "second"}, appId="shop")
    time.sleep(1.5)
    assert "second" not in browser.text()
    browser.click("Resume")
    browser.shows("second")
    browser.click("Open in SQL")
    browser.shows("1 row")


def test_sql(start, browser):
    logs = daemon(start)
    logs.post({"title": "=it's", "n": 1}, {"title": "b", "n": 2}, appId="shop")
    browser.open(logs.port, "/#/sql")
    browser.shows("title  n  logTime")
    browser.type("textarea", "select '日本',\n  titel from app", Keys.CONTROL, Keys.ENTER)
    browser.shows("did you mean title?")
    assert browser.script("const {value, selectionStart, selectionEnd} = document.activeElement;"
                          "return value.slice(selectionStart, selectionEnd)") == "titel"

    query = "select title, sum(n) as \"a$b\" from app where title != '${HOME}\\' group by 1"
    browser.type("textarea", query)
    browser.click("Run")
    browser.shows("2 rows", "=it's")
    browser.click("Chart")
    assert browser.charted("a$b") == {"a$b": [1, 2]}
    browser.choose("select", "Every 2 s")
    logs.post({"title": "b", "n": 5}, appId="shop")
    browser.until(lambda: browser.charted("a$b") == {"a$b": [1, 7]})

    browser.download_here()
    browser.click("Export CSV")
    wait_until(lambda: Path("setsuna.csv").exists() and Path("setsuna.csv").read_text())
    assert Path("setsuna.csv").read_text() == "title,a$b\n'=it's,1\nb,7\n"

    def copy(button):
        browser.click(button)
        text = browser.find("dialog textarea").get_property("value")
        browser.click("Close")
        return text
    words = shlex.split(copy("Copy as command"))
    assert words[:2] == ["setsuna", "sql"] and words[2:-1] == logs.process.args[2:6]
    assert run("sql", words[-1]).column("a$b") == [1, 7]
    file = config(f"<source> | type stdin | </source> | {STREAM.format(copy('Copy as rule'))}", "c")
    assert "title != '$' || '{HOME}\\' group" in run("check", file, "--explain").out


def test_a_chart_takes_no_sum_for_a_time_and_says_what_it_leaves_out(start, browser):
    logs = daemon(start)
    logs.post(*({"title": f"t{n}", "n": 1800000000} for n in range(201)))
    browser.open(logs.port, f"/#/sql?view=chart&sql={quote('select title, n from app')}")
    assert browser.charted("n") == {"n": [1800000000] * 200}
    browser.shows("The chart has only the first 200 rows")
    browser.type("textarea", "select draft")
    browser.click("Streams")
    browser.click("SQL", "#pages a")
    browser.until(lambda: browser.find("textarea").get_property("value") == "select draft")


def test_nodes(start, browser, redis):
    cluster = f"<cluster> | redis redis://127.0.0.1:{redis.port} | </cluster>"
    one, other = (daemon(start, cluster, name=name) for name in "ab")
    browser.open(one.port, "/#/nodes")
    browser.shows("connected", "2 nodes", f"HTTP {other.http}, UDP {other.udp}")
    browser.click(f"127.0.0.1:{other.port}")
    browser.until(lambda: str(other.port) in browser.driver.current_url)
    browser.shows("2 nodes")
    redis.__exit__()
    browser.shows("Records are still counted here")
    browser.click("Overview")
    browser.shows("This needs a look", f"Redis 127.0.0.1:{redis.port}/0")


def test_rules(start, browser):
    logs = daemon(start, rules="<rule errors> | trigger level > 3 | per host | on_change | "
                  "query select count(*) n from app where host = :host having n > 1 | "
                  f"event {script('exit 3')} | </rule>")
    other = start("-stream", "other", "--for", "1h")
    other.send("1\n")
    browser.open(logs.port, "/#/rules")
    browser.shows("a query reads a stream that has had no record")
    logs.post({"level": 2}, host="web1")
    browser.shows("none of 1 record passed its triggers")
    logs.post({"level": 4}, host="web2")
    browser.shows("its queries held for none of 1 record")
    logs.post({"level": 4}, host="web1")
    browser.shows("firing for 1 key", "web1\tfiring", '{"n":2}', "failed script", "status 3",
                  "cost per record: constant")
    browser.click(f"process {other.pid}")
    browser.shows("Its condition holds, but not yet for 1h", "fires at")


def test_rollups(start, browser):
    logs = daemon(start, "<rollup> | </rollup>")
    browser.open(logs.port, "/#/rollups")
    browser.shows("There is no task")
    browser.type("textarea", "select count(* from app")
    browser.click("Add task")
    browser.shows("^", inside="[role=alert]:not([hidden])")
    browser.type("textarea", "select count(*) as seen from app group by host group time 1y")
    browser.type("input", "by host")
    browser.click("Add task")
    browser.shows("by host", "No row yet")
    logs.post(*[{}] * 123, host="web1")
    browser.shows("web1", "123", inside="table.values")
    browser.click("Pause")
    browser.shows("paused")
    assert logs.ask("task/list")["tasks"][0]["state"] == "paused"
    browser.click("Resume")
    browser.shows("running")
    browser.click("Remove")
    browser.driver.switch_to.alert.accept()
    browser.shows("There is no task")


def test_logs(start, browser):
    logs = daemon(start)
    browser.open(logs.port, "/#/logs")
    browser.shows("The archive is empty")
    now = int(time.time() * 1000) - 5000
    logs.store(*({"title": f"order {n}", "level": 2, "module": "cart", "logTime": now - n}
                 for n in range(60)),
               {"title": "50% 失败", "level": 4, "module": "pay", "category": "card", "traceId": "t1",
                "order": 1234567890123456789,
                "logTime": now}, {"title": "early", "logTime": now - 3600_000}, appId="shop")
    logs.store({"title": "declined", "module": "fraud", "traceId": "t1", "logTime": now},
               appId="bank")
    browser.click("Search")
    browser.shows("62 logs")
    chart = browser.charted("INFO")
    assert {level: sum(counts) for level, counts in chart.items()} == {
        "Other": 1, "INFO": 60, "ERROR": 1}

    browser.choose("[name=appId]", "shop")
    browser.until(lambda: browser.options("[name=module]") == ["All", "cart", "pay"])
    browser.choose("[name=module]", "cart")
    browser.shows("60 logs")
    logs.store({"title": "newer", "module": "cart"}, appId="shop")
    browser.click("Older")
    browser.shows("Page 2 of 2", "60 logs")
    assert "order 50" in browser.find(".log").text
    browser.choose("[name=appId]", "bank")
    browser.shows("declined")
    browser.driver.back()
    browser.shows("Page 2 of 2")

    browser.click("Clear")
    browser.shows("63 logs")
    browser.choose("[aria-label=Time]", "Last 2 hours")
    browser.shows("64 logs")
    browser.type("[type=search]", "% 失", Keys.ENTER)
    browser.shows("1 log")
    browser.open(logs.port, "/" + browser.script("return location.hash"))
    assert browser.find("[type=search]").get_property("value") == "% 失"
    browser.find(".log > button.bad").send_keys(Keys.ENTER)
    browser.shows("card", "1234567890123456789", inside=".facts")
    browser.click("t1", ".facts a")
    browser.shows("2 logs", "declined")


def test_markup_stays_text_and_no_page_is_wider_than_a_phone(start, browser):
    logs = daemon(start, "<rollup> | sql select count(*) from app group by title | </rollup>",
                  "<rule> | per title | cooldown 1h | </rule>")
    logs.post(dict.fromkeys(["title", "content", "module", MARKUP], MARKUP + "x" * 300), MARKUP,
              appId=MARKUP)
    wait_until(lambda: logs.total("output", "sent") == 1)
    browser.resize(360, 700)
    for page in ["overview", "streams", f"sql?sql={quote('select * from app')}", "rules", "rollups",
                 "logs"]:
        browser.open(logs.port, f"/#/{page}")
        browser.shows(MARKUP[:31])
        assert not browser.all("main img"), page
        assert browser.script("return document.documentElement.scrollWidth") <= 360, page


def test_a_one_liner_has_every_page_and_the_keyboard_reaches_them(start, browser):
    console = Admin(start("--admin", "127.0.0.1:0", "--standalone"))
    browser.open(console.port, "/")
    browser.shows("All is well")
    browser.find(".brand").send_keys(Keys.TAB)
    for title, words in zip(PAGES, ["stdin", "The window is empty", "Tables", "has come yet",
                                    "There is no task", "This process has no archive",
                                    "in no cluster"]):
        browser.driver.switch_to.active_element.send_keys(Keys.ENTER)
        browser.shows(title, inside="h1")
        browser.shows(words)
        browser.driver.switch_to.active_element.send_keys(Keys.TAB)

    def background():
        return browser.script("return getComputedStyle(document.documentElement).backgroundColor")
    before = background()
    browser.driver.switch_to.active_element.send_keys(Keys.ENTER)
    browser.driver.refresh()
    browser.shows("1 node")
    assert background() != before

    browser.click("Overview")
    console.process.stop()
    browser.shows("setsuna does not answer")
    browser.driver.get("about:blank")
    assert browser.errors()


def test_the_page_asks_for_the_token(start, browser):
    logs = daemon(start, token="sécret")
    browser.open(logs.port, "/#/streams")
    browser.type("[type=password]", "guess", Keys.ENTER)
    browser.shows("That token is wrong")
    assert "app" not in browser.text("main")
    assert all("401" in error for error in browser.errors())
    browser.type("[type=password]", "sécret", Keys.ENTER)
    browser.shows("Columns of app")
    browser.driver.refresh()
    browser.shows("Columns of app")
