"""The character LSTM that finishes lines."""
