"""Learning from a user's labels: reading them, fitting a model, and judging one."""
