- id: defscribe-check
  name: docstrings are there and match their signatures
  entry: defscribe doc --check --force-exclude
  language: python
  types: [python]
  require_serial: true
