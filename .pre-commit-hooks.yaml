- id: defscribe-check
  name: docstrings are there and match their signatures
  entry: defscribe doc --check
  language: python
  types: [python]
  require_serial: true
