"""Line completion: the LSTM, matches from the workspace, and the mixer that weighs them."""
