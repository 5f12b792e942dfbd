"""Laws give bounds on the value of any method: exactly, or as the implementation's other methods imply."""
