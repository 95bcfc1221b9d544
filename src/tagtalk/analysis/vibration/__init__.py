"""Vibration: spectra, envelope analysis of bearings, and overall levels."""

from tagtalk.analysis.vibration.envelope_answer import envelope
from tagtalk.analysis.vibration.overview_answer import overview
from tagtalk.analysis.vibration.spectrum_answer import spectrum

__all__ = ["envelope", "overview", "spectrum"]
