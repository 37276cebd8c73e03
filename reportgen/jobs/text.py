"""Users' text where only one plain line will do: headers, logs and file names."""

import logging
import unicodedata

logger = logging.getLogger("reportgen.jobs")

# Embeddings, overrides and isolates would reorder whatever follows them.
_DIRECTIONAL = {*map(chr, range(0x202A, 0x202F)), *map(chr, range(0x2066, 0x206A))}


def one_line(text: str) -> str:
    plain = (" " if unicodedata.category(c) in ("Cc", "Cs") or c in _DIRECTIONAL else c for c in text)
    return " ".join("".join(plain).split())


def log(text: str, level: int = logging.INFO) -> None:
    logger.log(level, "%s", one_line(text))


def warn(text: str) -> None:
    log(text, logging.WARNING)
