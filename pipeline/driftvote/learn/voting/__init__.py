"""Rules that turn the supports and weights of members into one answer."""
