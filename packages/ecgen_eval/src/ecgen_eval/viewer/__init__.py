"""ecgen-eval in the viewer: `start` opens its `sources` with `layers`, over a `beat_list`."""
