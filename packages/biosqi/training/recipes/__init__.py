"""One file for each network: its data, what must pass, and the damage that must not."""
