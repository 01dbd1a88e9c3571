"""What depends on the kind of label: the loss, the scores, calibration and the decision."""
