"""Docstrings and function bodies from small models that run on your own machine."""
