"""Measure a generator through the code that serves it."""
