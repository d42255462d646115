"""A daemon's /metrics, and a Prometheus that scrapes it, both on loopback."""

import http.client
import json
import urllib.parse

from harness import need, wait_for
from kits.tree import free_port


def get(port, path, method="GET"):
    """The status and the body."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def serve(box, settings="", *arguments):
    """Start a daemon with metrics, and return their port."""
    port = free_port()
    (box.work / "perfd.conf").write_text(f"metrics-listen = 127.0.0.1:{port}\n{settings}")
    box.start_daemon("--config", box.work / "perfd.conf", *arguments)
    return port


def series(port):
    """The values by name with labels, as the page spells them."""
    lines = [line for line in get(port, "/metrics")[1].split("\n") if line and line[0] != "#"]
    found = {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines)}
    assert len(found) == len(lines), "a series is there twice"
    return found


class Prometheus:
    def __init__(self, box, target_port, rules):
        self.port = free_port()
        target = {
            "job_name": "perfd",
            "static_configs": [{"targets": [f"127.0.0.1:{target_port}"]}],
        }
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(rules)],
            "scrape_configs": [target],
        }
        (box.work / "prometheus.yml").write_text(json.dumps(config))
        box.spawn(
            need("prometheus"),
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=series",
            f"--web.listen-address=127.0.0.1:{self.port}",
            env={"LD_PRELOAD": None},
        )

    def ask(self, path, **parameters):
        def answer():
            try:
                status, body = get(
                    self.port, f"/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
                )
            except ConnectionError:
                return None
            return status != 503 and json.loads(body)

        reply = wait_for(answer, "an answer from Prometheus")
        assert reply["status"] == "success", (parameters, reply)
        return reply["data"]

    def query(self, expression):
        """Pairs of labels and value."""
        rows = self.ask("query", query=expression)["result"]
        return [(row["metric"], float(row["value"][1])) for row in rows]

    def rows(self, expression):
        """Those, once there are any: a scrape that took too long leaves none until the next."""
        return wait_for(lambda: self.query(expression), expression)

    def value(self, expression):
        return self.rows(expression)[0][1]
