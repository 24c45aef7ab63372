"""From texts to decisions."""
