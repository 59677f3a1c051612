"""The pictures and page templates of a comparison. `plots.report` puts them together."""
