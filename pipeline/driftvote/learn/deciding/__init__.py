"""From probabilities to an answer: rare classes, and declining to answer."""
