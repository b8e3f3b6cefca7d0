"""What payloads other than web links do, in plain words."""
