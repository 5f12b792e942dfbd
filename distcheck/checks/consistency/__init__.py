"""An implementation's methods describe one and the same law."""
