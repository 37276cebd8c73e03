"""Where the rows are reduced, and how precisely."""

from typing import Literal

from reportgen.settings.base import Group, setting, switch


class EngineSettings(Group):
    engine: Literal["auto", "memory", "streaming", "database", "spark"] = setting(
        "auto",
        "Where the rows are reduced: memory, streaming, database or spark. Default: by the source's kind, "
        "the rows selected and the free memory.",
        flag="NAME",
    )
    exact: bool = switch("Where there are too many scores to hold, take further passes to get exact figures.")
    spark_format: str = setting(
        "parquet",
        "The format in which Spark reads the source's paths, such as orc or delta. CSV and JSON files, and "
        "Delta and Iceberg tables, are recognised.",
        flag="NAME",
    )
