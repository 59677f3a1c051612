"""What a user may supply beside the signal: their own beats and waves, and a mask."""
