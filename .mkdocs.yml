site_name: biosqi and ecgen-eval
theme:
  name: readthedocs
  highlightjs: false
nav:
  - index.md
  - Guides:
      - guides/holter.md
      - guides/polysomnogram.md
      - guides/wearables.md
      - guides/recalibrate.md
      - guides/rhythm.md
      - guides/intervals.md
      - guides/generator.md
      - guides/extend.md
      - guides/large-jobs.md
  - viewer.md
  - formats.md
  - Methods:
      - quality.md
      - measurement.md
      - rhythm.md
      - comparison.md
      - credits.md
  - accuracy.md
  - performance.md
  - differences.md
  - architecture.md
  - api.md
exclude_docs: "*.py"
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [packages/biocore/src, packages/biosqi/src, packages/ecgen_eval/src]
          options:
            extensions: [docs/fence_examples.py]
            heading_level: 3
            show_root_heading: true
            show_source: false
            members_order: source
