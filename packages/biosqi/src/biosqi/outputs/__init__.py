"""Files made from results: masks, annotations and the report."""
