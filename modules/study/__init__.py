"""The experiments of the four documents, and their tables and plots."""
