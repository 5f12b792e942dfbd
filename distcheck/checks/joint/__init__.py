"""Laws of vectors with no reference. Each check belongs to the topic that its name begins with."""
