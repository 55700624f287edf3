"""Speech and transcripts: the tokens that a speaker stands by, out of all that was said.

Each module edits a list of tokens, which keep their places in the text. The frames are found in what is left.
"""
