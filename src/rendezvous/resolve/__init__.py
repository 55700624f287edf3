"""From the mentions of a description to an answer: shortlist, features, scorer, decision."""
