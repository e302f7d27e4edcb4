"""The prompts. Training and serving both take them from here."""
