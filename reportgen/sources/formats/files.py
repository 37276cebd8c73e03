"""From paths, patterns and folders to the files that hold the data."""

import glob
import io
import os
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from reportgen.errors import InputError, listing, suggestion
from reportgen.frozen import frozen
from reportgen.sources.formats.lakes.finding import is_bookkeeping
from reportgen.sources.source import read_errors

Content = Path | bytes

_TEXT = {".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json"}
# In a folder, only these count as data.
FOLDER_FORMATS = {".parquet": "parquet"} | {
    end + gz: kind for end, kind in _TEXT.items() for gz in ("", ".gz")
}
FOLDER_FORMATS |= dict.fromkeys((".arrow", ".feather", ".ipc"), "ipc") | {".pq": "parquet"}
_FORMATS = FOLDER_FORMATS | dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "excel")
_FORMATS |= dict.fromkeys((".sqlite", ".sqlite3", ".db"), "sqlite")
_SIGNATURES = {
    rb"PAR1": "parquet",
    rb"ARROW1|\xff\xff\xff\xff": "ipc",
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "excel",
    rb"SQLite format 3": "sqlite",
    rb"(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*\"": "json",
}
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@frozen
class File:
    name: str
    format: str | None  # None where the name doesn't say.
    content: Content | str  # A local file, its bytes, or the address of an object.
    folders: Sequence[str] = ()
    address: str = ""  # Of an object.

    @cached_property
    def place(self) -> str:
        """Its whole path or address."""
        return self.content.resolve().as_posix() if isinstance(self.content, Path) else self.address

    @cached_property
    def partitions(self) -> dict[str, str | None]:
        """The columns that folders such as `region=West` stand for."""
        pairs = (map(unquote, folder.split("=", 1)) for folder in self.folders if "=" in folder[1:])
        return {key: None if value == _NULL_PARTITION else value for key, value in pairs}


def stream(content: Content) -> io.BufferedReader | io.BytesIO:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def format_of(name: str) -> str | None:
    return next((kind for suffix, kind in _FORMATS.items() if name.lower().endswith(suffix)), None)


def format_by_signature(start: bytes) -> str:
    return next((kind for pattern, kind in _SIGNATURES.items() if re.match(pattern, start)), "csv")


def is_hidden(names: Iterable[str]) -> bool:
    """Spark's `_SUCCESS` and `.crc` files, unfinished work under `_temporary`, and Excel's lock files."""
    return any(name.startswith((".", "_", "~$")) and "=" not in name for name in names)


def list_files(location: str) -> list[File]:
    if location == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe the predictions in, or name a file.")
        return [File("standard input", None, sys.stdin.buffer.read())]
    path = Path(os.path.expanduser(location))  # noqa: PTH111 (`Path.expanduser` raises on `~$book.xlsx`)
    with read_errors(location):
        # A file that exists is never a pattern, so `p[1].csv` is itself.
        if path.is_dir():
            return _named(_in_folder(path), path)
        if path.exists():
            content = path if path.is_file() else path.read_bytes()  # A pipe can be read only once.
            return [File(_printable(path.name), format_of(path.name), content, path.parent.parts)]
        return _matching(path, location)


def _matching(pattern: Path, location: str) -> list[File]:
    base = next(folder for folder in pattern.parents if folder.is_dir())
    found = glob.glob(str(pattern.relative_to(base)), root_dir=base, recursive=True)  # noqa: PTH207
    paths = [base / match for match in sorted(found) if not is_hidden(Path(match).parts)]
    if paths:
        return _named(
            [file for path in paths for file in (_in_folder(path) if path.is_dir() else [path])], base
        )
    if re.search(r"[*?[]", str(pattern.relative_to(base))):
        raise InputError(f"No file matches {location}. Check the pattern.")
    hint = suggestion(pattern.name, [p.name for p in base.iterdir()]) if base == pattern.parent else ""
    raise InputError(f"There is no file {location}. {hint if hint.startswith('Did') else 'Check the path.'}")


def _in_folder(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_hidden([name])]
        found += [Path(parent, name) for name in names if not is_hidden([name])]
    visible = sorted(filter(Path.is_file, found))
    # Hadoop and Hive name their parts `part-00000` and `000000_0`.
    paths = [p for p in visible if format_of(p.name) or re.fullmatch(r"part-[\w-]+|\d+_\d+", p.name)]
    kinds = sorted({format_of(path.name) or "parts" for path in paths if not is_bookkeeping(path.as_posix())})
    if not paths:
        raise InputError(f"The folder {folder} holds no data files. Check the path.")
    if len(kinds) > 1:
        raise InputError(
            f"The folder {folder} holds files of several formats ({listing(kinds)}), which may be copies "
            f"of one table. Choose with a pattern such as '{folder}/**/*{paths[0].suffix}'."
        )
    return paths


def local_glob(pattern: str) -> list[str]:
    return [Path(path).as_posix() for path in glob.glob(pattern, include_hidden=True)]  # noqa: PTH207


def _printable(name: str) -> str:
    """A file's name may be in another encoding than the system's."""
    return os.fsencode(name).decode(errors="replace")


def _named(paths: Sequence[Path], base: Path) -> list[File]:
    depth = len(base.parts)
    return [File(_printable("/".join(p.parts[depth:])), format_of(p.name), p, p.parts[:-1]) for p in paths]
