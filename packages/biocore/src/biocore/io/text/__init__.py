"""Text tables: `dialect` finds how cells are written, `layout` where the table is, `devices` what is left unsaid."""
