import shutil
import subprocess
import sys
from pathlib import Path

import model

KERNEL = "from model.kernels import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"


def test_a_cached_kernel_is_compiled_again_when_one_that_it_calls_changes(tmp_path):
    def answer(value):
        (tmp_path / "model/called.py").write_text(KERNEL.format("", "called", value))
        script = "from model.caller import f; print(f(), sum(f.stats.cache_hits.values()))"
        return subprocess.check_output([sys.executable, "-Bc", script], cwd=tmp_path).split()

    (tmp_path / "model").mkdir()
    for name in ("__init__.py", "kernels.py"):
        shutil.copy(Path(model.__file__).with_name(name), tmp_path / "model")
    caller = KERNEL.format("from model.called import called", "f", "called()")
    (tmp_path / "model/caller.py").write_text(caller)
    assert [answer(1), answer(1), answer(2)] == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]
