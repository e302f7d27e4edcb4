"""The table of models, and how one is downloaded, built and stored."""
