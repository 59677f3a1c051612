"""Figures for papers, drawn with matplotlib and no global state."""
