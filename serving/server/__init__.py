"""`textmill serve`: TF Serving where it is safe to start, or an embedded server with its API."""
