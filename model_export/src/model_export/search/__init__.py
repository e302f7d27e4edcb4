"""Training, export and evaluation of the two search models."""
