# `make docs` builds the manual into site/. A broken link or anchor, or a page that the navigation
# leaves out, fails the build.
site_name: trax-sm
site_description: Multi-step flows written once in typed Python.
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

exclude_docs: |
  /_site/*
  !/_site/site.css
extra_css: [_site/site.css]
not_in_nav: /repository/
hooks: [docs/_site/hooks.py]

theme:
  name: material
  font: false # Web fonts would come from another host.
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: black, accent: teal }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: black, accent: teal }
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - name: mermaid
          class: mermaid
          format: !!python/name:pymdownx.superfences.fence_code_format
  - toc:
      permalink: true
      # GitHub makes the same anchors, so a link to a heading works in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search:
      separator: '[\s\-_.,:()]+' # So that "complete" finds `EdgeBuilder.when_complete`.
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [docs/_site/wrapped_methods.py, docs/_site/internal_constructors.py]
            filters: ["!^_", "!^model_", "^__(a?enter|a?iter|call|len)__$"]
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_root_toc_entry: false
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            signature_crossrefs: true
            summary: { classes: true, functions: true }

nav:
  - Start here: index.md
  - Tutorials:
      - A grant application: tutorial.md
      - A paid order in React: tutorial-react.md
  - How-to guides:
      - Use Django: how-to/use-django.md
      - Change a live form: how-to/change-a-live-form.md
      - Take a payment: how-to/take-a-payment.md
      - Add a language: how-to/add-a-language.md
      - Deploy: how-to/deploy.md
  - Reference:
      - Glossary: glossary.md
      - Writing a flow:
          - Machines: authoring.md
          - Journeys: journeys.md
          - Forms: forms.md
          - Words and languages: words.md
          - Uploads: uploads.md
          - Machine migrations: migrations.md
          - Checks: checks.md
          - Exporting: export.md
      - Serving a flow:
          - Pages: pages.md
          - Django: django.md
          - HTTP: http.md
          - React: react.md
      - Storing a flow:
          - Drafts: drafts.md
          - Effects: effects.md
          - Timers and hooks: timers-and-hooks.md
          - Databases: databases.md
          - Operations: operations.md
      - Records and rules:
          - Commits: commits.md
          - Books: books.md
          - Releases of a system: system-releases.md
          - Proofs: proofs.md
      - The command line: cli.md
      - Result codes: codes.md
      - Python API:
          - trax_sm: api/trax_sm.md
          - trax_sm.persistence: api/persistence.md
          - trax_sm.commits: api/commits.md
          - trax_sm.http: api/http.md
          - trax_sm.pages: api/pages.md
          - trax_sm.django: api/django.md
  - Design:
      - Architecture: architecture.md
      - Performance: performance.md
      - The IR: ir.md
      - Forms in the IR: ir-forms.md
      - The upstream format: upstream.md
