"""What a run tells people: its summary, and the HTML report."""
