"""What the two commands share, so that their options, messages and exit statuses agree."""
