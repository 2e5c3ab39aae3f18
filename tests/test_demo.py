import json
import os
import pty
import re
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_demo_stores_real_traffic_within_the_bound_and_leaves_no_process():
    how = {"cwd": ROOT, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-m", "demo"], **how) as demo:
        said, _ = demo.communicate()
    assert demo.returncode == 0
    assert re.search(r"Lines in +8,689", said)
    assert float(re.search(r"([\d.]+) reports a point", said)[1]) > 3
    assert 0 < float(re.search(r"Largest error +([\d.]+) m", said)[1]) <= 25
    assert "The map is at http://127.0.0.1:" in said
    with pytest.raises(ProcessLookupError):
        os.killpg(demo.pid, 0)


def test_at_a_terminal_the_map_stays_up_until_ctrl_c():
    ours, theirs = pty.openpty()
    how = {"cwd": ROOT, "stdout": theirs, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-m", "demo"], **how) as demo, open(ours) as terminal:
        os.close(theirs)
        try:
            url = next(filter(None, (re.search(r"http://[\d.:]+", line) for line in terminal)))[0]
            assert "Ctrl-C" in next(terminal)
            with urllib.request.urlopen(f"{url}/api/vessels?q=kennedy") as answer:
                (ferry,) = json.load(answer)["features"]
        finally:
            os.killpg(demo.pid, signal.SIGINT)
    assert ferry["properties"].items() >= {"name": "JOHN F KENNEDY", "class": "passenger"}.items()
    assert demo.returncode == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(demo.pid, 0)
