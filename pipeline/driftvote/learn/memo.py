"""What a prediction leaves for the day when its label comes.

Parts that learn whom to trust must judge by what was said at the time. A second prediction, made
when a late label arrives, would flatter whatever has just learned that record's neighbours.
"""

HORIZON_CHOICES = 0  # the class that each of the competence vote's eight horizons chose
PART_CHOICES, PART_CONFIDENCES = 8, 12  # those of the stack's four parts
PREDICTION, CONFIDENCE, SCORE, ABSTAINED = 16, 17, 18, 19
WIDTH = 20
