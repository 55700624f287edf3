"""The things that people say of a place. Each module recognises one, and link/frames/ finds it on a map.

A frame's slots are the tokens that a name could take. The name touches the frame's own words, and only a map
can tell how far it reaches. Rival frames over the same tokens are all kept.
"""
