"""What checks work with: an implementation at given parameters, beside its exact reference."""
