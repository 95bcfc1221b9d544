"""Anomalies: a few ranked events, each with its kind and its reason."""

from tagtalk.analysis.anomaly.operation import run

__all__ = ["run"]
