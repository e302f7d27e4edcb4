"""Run a built model: decoding, batching, scheduling and the hardware."""
