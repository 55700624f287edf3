"""A point to words: true `clues`, their `wording`, and a `writer` of descriptions to train on."""
