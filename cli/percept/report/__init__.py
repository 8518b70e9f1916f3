"""Figures, the HTML page and terminal output, made from saved tables."""
