"""Recoveries of format 1 had bootstrap intervals."""

from percept.networks.format1 import analysis_summary, sweep_settings

settings = sweep_settings
summary = analysis_summary
