// The rules as participants read them, and what a follower may flag.

import { folded, list } from "./parts.js";

const RULES = [
  "Say where the goal is, not how to walk there: no “turn left, then right”.",
  "Call the goal by its type, such as “the cafe”.",
  "Say how it lies from the start and from landmarks. Compass directions, blocks and sides of the street all help.",
  "Name at most one street.",
  "Within 200 m of the goal, inside the red circle, call places by their type only, even if you know their names.",
];

export const FLAGS = {
  steps: "It gives turn-by-turn directions",
  streets: "It names more than one street",
  names: "It names the goal, or a place beside it",
  unclear: "It makes no sense, or fits nowhere",
  other: "Something else",
};

export const guidelines = (title, isOpen) => folded(title, isOpen, list("rules", RULES));
