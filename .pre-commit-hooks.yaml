# pre-commit activates the hook's own environment, so `args` must name yours.
- id: tfdoctor-plan
  name: tfdoctor plan (can these requirements work together?)
  entry: tfdoctor plan
  args: [-r, requirements.txt, --python, .venv]
  language: python
  files: (^|/)(requirements|constraints)[^/]*\.(txt|in)$
  pass_filenames: false

- id: tfdoctor-check
  name: tfdoctor check (does the environment pass its gate?)
  entry: tfdoctor check
  args: [--python, .venv, --quick]
  language: python
  always_run: true
  pass_filenames: false
