"""Ways of looking at a result: masks, segments, tables and the timeline."""
