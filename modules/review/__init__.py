"""What a person should look at after a run: labels that seem wrong, and rows to label next."""

SUSPECTS, LABEL_NEXT = "suspect_labels.csv", "label_next.csv"
