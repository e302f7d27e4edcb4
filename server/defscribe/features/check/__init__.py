"""Report docstrings that disagree with their code."""
