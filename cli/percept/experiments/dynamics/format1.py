"""Analyses of format 1 tested over networks. Their tests stay as they were stored."""

from percept.networks.format1 import analysis_summary

summary = analysis_summary
