"""From loops to launches."""
