"""From bytes to traffic: packet captures and flow tables."""
