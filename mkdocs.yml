site_name: freedive
theme: readthedocs
markdown_extensions:
  - pymdownx.superfences
hooks: [docs/exports.py]
exclude_docs: "*.py"
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }
            filters: ["!^_", "!_state$"]
            show_source: false
            show_root_heading: true
            show_root_full_path: false
            heading_level: 3
nav:
  - index.md
  - tutorial.md
  - workbench.md
  - rules.md
  - teacher.md
  - corpora.md
  - documents.md
  - model.md
  - report.md
  - shares.md
  - serving.md
  - command-line.md
  - votes.md
  - pytorch.md
  - api.md
  - migrating-from-snorkel.md
  - migrating-from-flippers.md
  - migrating-from-quantgov.md
  - clusters.md
  - files.md
  - benchmarks.md
  - architecture.md
