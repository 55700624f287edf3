"""The relations that a point can have to streets, blocks, landmarks and the start.

Each relation is one function that yields every way in which it holds. It is asked in two manners: strictly,
for what may be said of the goal, and loosely, for what a follower might accept of a look-alike. Its wording
is the table of its name in languages/CODE/templates/clues.toml.
"""

# Importing a module registers its relations.
from rendezvous.relations import blocks, journey, landmarks, streets  # noqa: F401
from rendezvous.relations.view import RELATIONS

__all__ = ["RELATIONS"]
