"""Benchmarks of the product, beside the tools that people would use instead."""
