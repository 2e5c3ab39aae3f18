"""`aiswake serve` as a process of its own, and a few ships for it to show."""

import json
import urllib.error
import urllib.request
import uuid

import numpy as np

from demo.servers import Server, free_port
from tests.fleet import T0, sail
from tests.site import COMMAND
from tests.stored import in_windows, store

FERRY, TWINS, CROSSER, UNSTORED = range(211_999_001, 211_999_005)
MARKUP = "<IMG SRC=X ONERROR=ALERT(1)>"
OUTWARD = sail(200, mmsi=FERRY, step_s=np.where(np.arange(200) == 80, 1200, 10))
HOMEWARD = sail(100, mmsi=FERRY, t=T0 + 86_400, lon=8.3, course=270.0, seed=1)


def harbour_in(mongo):
    uri = f"mongodb://{mongo.address}/t{uuid.uuid4().hex}"
    twins = sail(30, mmsi=TWINS, lat=54.3), sail(30, mmsi=TWINS, t=T0 + 1, lat=50.0)
    facts = {
        FERRY: {"name": "FUNNY GIRL", "ship_type": 60},
        TWINS: {"name": MARKUP, "destination": MARKUP},
    }
    store(
        uri, *in_windows(OUTWARD, 70), HOMEWARD, *twins, sail(90, mmsi=CROSSER, lon=179.98),
        facts=facts, positions=[sail(1, mmsi=UNSTORED, lat=54.25)],
    )  # fmt: skip
    return uri


class Served(Server):
    def __init__(self, uri, home, *options):
        port = free_port()
        command = [COMMAND, "serve", "--mongo", uri, "--listen", f"127.0.0.1:{port}", *options]
        super().__init__("serve", command, port, home)
        self.uri, self.url = uri, f"http://{self.address}"

    def fetch(self, path, **how):
        try:
            answer = urllib.request.urlopen(urllib.request.Request(self.url + path, **how))
        except urllib.error.HTTPError as refusal:
            answer = refusal
        with answer:
            return answer.status, answer.read(), answer.headers

    def get(self, path, status=200, **how):
        got, body, _ = self.fetch(path, **how)
        assert got == status, body
        return json.loads(body)
