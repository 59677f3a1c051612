"""Jobs over many files: tasks, their checkpoints, and the runner that spreads them over cores."""
