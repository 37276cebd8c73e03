"""The `reportgen` process. Most of a short run is start-up, so this trims it before importing anything."""

import gc
import os


def main() -> None:
    # Our matrices are tiny, and BLAS's idle threads would spin on the cores that Polars needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Imports make many objects and no garbage, and what is left at the end goes with the process.
    gc.set_threshold(300_000)
    from reportgen import cli

    try:
        cli.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
