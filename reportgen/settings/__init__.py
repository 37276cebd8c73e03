"""The validated, frozen description of a report and a job."""

from reportgen.settings.load import Settings, is_job_file, load_settings, split_source

__all__ = ["Settings", "is_job_file", "load_settings", "split_source"]
