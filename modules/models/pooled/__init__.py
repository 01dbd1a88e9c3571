"""`embedding` and `bag_of_words`, and the compiled kernel that trains both."""
