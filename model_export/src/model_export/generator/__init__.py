"""Training and evaluation of the model that writes docstrings and bodies."""
