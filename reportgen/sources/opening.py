"""Opens a source."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from reportgen.settings import Settings
from reportgen.sources.source import Part, Source, single


def open_source(frame: object, settings: Settings, filter_columns: Sequence[str] = ()) -> Source:
    if frame is not None:
        lazy = frame if isinstance(frame, pl.LazyFrame) else pl.DataFrame(frame).lazy()
        return single(Part("the data frame", lazy))
    path = Path(settings.source[0])
    lazy = pl.scan_parquet(path) if path.suffix == ".parquet" else pl.scan_csv(path, infer_schema=False)
    return replace(single(Part(path.name, lazy, 2)), files=(path,))
