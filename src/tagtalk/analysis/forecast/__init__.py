"""Forecasts, chosen and bounded by backtests."""

from tagtalk.analysis.forecast.operation import run

__all__ = ["run"]
