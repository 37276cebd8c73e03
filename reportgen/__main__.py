"""The `reportgen` process. Most of a short run is start-up, so this trims it before importing anything."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress


def _use_utf8() -> None:
    """Under an ASCII locale, no accent could be read from an argument or written out."""
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = "utf-8" if sys.stdout.encoding == "ascii" else None
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def _warm_up(arguments: list[str]) -> None:
    """Guess from the bare arguments what will be drawn, as a core is idle while they are properly read."""
    if arguments[:1] in (["render"], ["run"]) and "--help" not in arguments:
        from reportgen import workers

        workers.warm_up_for([".pdf"] if arguments[0] == "run" else arguments)


def _leave(code: list[int]) -> None:
    """The last exit handler. Python would next take the modules apart: a twentieth of a short run."""
    with suppress(IndexError, OSError, ValueError):  # Python then ends as usual, and reports the failure.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code[0])


def main() -> None:
    _use_utf8()
    atexit.register(_leave, code := list[int]())
    # Our matrices are tiny, and BLAS's idle threads would spin on the cores that Polars needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Imports make many objects and no garbage.
    gc.set_threshold(300_000)
    sys.setswitchinterval(0.0005)  # The threads that hand work to the second processes need the GIL briefly.
    _warm_up(sys.argv[1:])
    from reportgen import cli

    try:
        cli.main()
    except SystemExit as ending:
        code += [ending.code] if isinstance(ending.code, int) else []
        raise


if __name__ == "__main__":
    main()
