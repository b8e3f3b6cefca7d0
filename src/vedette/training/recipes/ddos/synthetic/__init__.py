"""Made-up traffic: floods, and honest traffic that resembles them. No packet is ever sent."""
