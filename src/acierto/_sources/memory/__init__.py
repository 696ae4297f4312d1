"""Lists, arrays, tensors and eager frames."""
