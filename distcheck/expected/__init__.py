"""What an implementation is held to: the exact reference, or the law that its own methods state."""
