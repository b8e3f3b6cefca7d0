"""Times of the phone app in Chromium."""
