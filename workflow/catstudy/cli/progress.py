"""Shortens Snakemake's log to a line a job, for people who have no use for its internals."""

import logging
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

from catstudy.pipeline.checks import RULES

_DROPPED_EVENTS = (
    LogEvent.JOB_STARTED,
    LogEvent.JOB_FINISHED,
    LogEvent.GROUP_INFO,
    LogEvent.RESOURCES_INFO,
    LogEvent.PROGRESS,
)
_DROPPED_LINES = (
    "Assuming unrestricted",
    "Building DAG",
    "Using shell",
    "Conda environments: ignored",
    "Group jobs: inactive",
    "Select jobs",
    "--keep-incomplete",
    "RuleException:\nCalledProcessError",  # the job has said what went wrong
)


class Progress(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._started: dict[int, str] = {}
        self._total = 0

    def filter(self, record: Any) -> bool:
        event = getattr(record, "event", None)
        if event == LogEvent.RUN_INFO:
            self._total = sum(record.stats.get(rule, 0) for rule in RULES if rule != "all")
            return False
        if event == LogEvent.JOB_INFO:
            if not record.rule_msg:
                return False
            self._started[record.jobid] = record.rule_msg
            self._reword(record, f"[{len(self._started)}/{self._total}] {record.rule_msg}")
        elif event == LogEvent.JOB_ERROR and not record.rule_msg:  # a cluster adds its own
            job = self._started.get(record.jobid, record.rule_name)
            self._reword(record, f"Failed: {job}\nIts log: {', '.join(record.log)}")
        return event not in _DROPPED_EVENTS and not str(record.msg).startswith(_DROPPED_LINES)

    @staticmethod
    def _reword(record: Any, text: str) -> None:
        record.event, record.msg = None, text
