import subprocess

from admin import Alisa
from archive_suite import archive


def test_promtool_accepts_the_metrics(start):
    logs = Alisa(start, '<stream s> | <rule a"b\\c日> | </rule> | </stream> | '
                 "<rollup> | </rollup> | "
                 f"{archive('', pattern='alert.**')} | {archive('')}")
    assert logs.post({}, {}, appId="a").text == "0"
    reply = logs.get("/metrics")
    check = subprocess.run(["promtool", "check", "metrics"], input=reply.text, text=True,
                           capture_output=True)
    assert (check.returncode, check.stdout + check.stderr) == (0, "")
    metrics = logs.metrics()
    assert len(metrics) == reply.text.count("# TYPE") == len(reply.text.splitlines()) / 3
    assert metrics['setsuna_rule_events_total{name="a\\"b\\\\c日"}'] == 2
    assert {name.split("_")[1] for name in metrics if name.startswith("setsuna")} == {
        "input", "stream", "rule", "rollup", "routing", "output"}
