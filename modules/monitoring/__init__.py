"""What watches a model after its push: new scores, and drift. All of it works in level memory."""
