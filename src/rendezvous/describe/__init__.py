"""A point to words: true clues (`clues`), their wording (`wording`), and generated descriptions (`writer`)."""
