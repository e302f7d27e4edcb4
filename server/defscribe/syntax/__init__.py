"""What the source says: positions, definitions and their facts, in broken code too."""
