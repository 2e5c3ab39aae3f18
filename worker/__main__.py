"""The process around the command: what must be set before any library loads."""

import gc
import os
import signal
import sys
from importlib.machinery import ModuleSpec, SourcelessFileLoader


class _WithoutPandas:
    """Where pandas is installed, pyarrow loads it only to ask whether a list is a Series."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        """A loader with nothing to load raises ImportError."""
        return (
            ModuleSpec(name, SourcelessFileLoader(name, os.devnull)) if name == "pandas" else None
        )


def main() -> None:
    # The matrices are small: more threads gain nothing, and spin on the cores that read and search.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.meta_path.insert(0, _WithoutPandas())
    gc.set_threshold(50_000)  # records and documents come by the thousand, and have no cycles
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwind, to remove a partial file
    from worker import cli

    try:
        cli.main()
    finally:
        gc.freeze()  # or the exit takes apart all that Numba built


if __name__ == "__main__":
    main()
