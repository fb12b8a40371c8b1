site_name: frog-envs
site_description: Hidden-information board games for reinforcement learning
use_directory_urls: false # so that the built site also works from a folder
exclude_docs: |
  /*.py
  __pycache__/
hooks: [docs/site_hooks.py]

theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]
  palette: { primary: green, accent: green }

plugins:
  - search
  - offline
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, play, train]
          options:
            filters: ["!^_"]
            merge_init_into_class: true
            members_order: source
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

markdown_extensions:
  - tables
  - toc: { permalink: true }
  - pymdownx.superfences
  - pymdownx.arithmatex: { generic: true }

validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn

nav:
  - index.md
  - tutorial.md
  - Games: [flip_over_frog.md, mosquito_race.md, own_games.md]
  - Environments: [api.md, pettingzoo.md, gymnasium.md, frameworks.md]
  - Agents: [agents.md, search.md, master.md, beliefs.md, inference.md, text_agents.md]
  - Training: [training.md, self_play.md, processes.md, networks.md, learners.md, sweeps.md, export.md]
  - Measuring: [evaluation.md, luck.md, tournaments.md, exploitability.md, solving.md]
  - Playing: [playing.md, review.md]
  - Figures: [strength.md, speed.md]
  - Reference:
      - reference/frog_envs.md
      - reference/frog_agents.md
      - reference/frog_play.md
      - reference/frog_train.md
      - compiling.md
      - formats.md
      - architecture.md
      - changing.md
      - CONTRIBUTING.md
