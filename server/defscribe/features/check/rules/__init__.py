"""One module a rule: its name, its reason, an example, and how it finds its faults."""
