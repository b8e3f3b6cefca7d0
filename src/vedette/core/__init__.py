"""What every detector shares: reports, bundles, limits and errors."""
