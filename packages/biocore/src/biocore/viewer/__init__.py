"""The local server and page behind both tools' `view`. Each tool adds its own layers.

`server` runs `routes` behind `access`. They answer from the `catalogue` of `sources`, whose open
files hold the `traces` and the layers that a `tool` makes. The browser's side is in `page/`.
"""
