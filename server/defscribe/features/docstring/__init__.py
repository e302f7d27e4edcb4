"""Write, update, convert and complete docstrings, and show them on hover."""
