"""Text tables.

`source` hands out a file's lines, `dialect` finds how cells are written, `layout` where the table
is, `header` what stands above it and `devices` what is left unsaid; `rows` parses it.
"""
