"""biosqi in the viewer: `start` opens it, with the `layers` and the table of `labels`."""
