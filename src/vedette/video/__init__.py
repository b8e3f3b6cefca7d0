"""Flag abnormal events in the footage of a fixed camera."""
