"""Find the best k of n items by asking a crowd, in a few rounds."""
