// The task of describing a goal.

import { element } from "../../web/static/dom.js";
import { wordsBox } from "./drafts.js";
import { guidelines } from "./guidelines.js";
import { attempt, button, buttons, folded, heading, list, paragraph, problemLine } from "./parts.js";
import { around, showMap, tagsOf, titleOf } from "./study-map.js";
import { legend, symbol } from "./symbols.js";

const ZONES = { near: "Near the goal", route: "Along the way", beyond: "Beyond the goal", area: "In the area" };

/** `send(act, fields, news)` posts an answer and goes on to the next task. */
export function writingPanel({ task, you, limits, map }, draft, send) {
  const shown = showMap({ ...map, name: task.key }, [task.start, ...around(task.goal)], "Arrows move, + and − zoom");
  shown.then((view) => view?.addScenario(task));

  const problem = problemLine();
  const text = wordsBox(draft, limits.characters, { id: "text", rows: 5, placeholder: `Meet me at the ${task.goal.type}…` });
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(problem, () => send("write", { text: text.read() }, "Your description is saved."));
  };
  const skip = () => attempt(problem, () => send("skip", {}, "Skipped."));

  const row = (place) => {
    const about = [place.name && place.type, ...tagsOf(place)].filter(Boolean).join(" · ");
    const name = element("span", { className: "name" }, element("bdi", {}, titleOf(place)), element("small", {}, about));
    return button("row", [symbol(place.group, true), name], async () => (await shown)?.visit(place));
  };
  const zones = Object.entries(ZONES).map(([zone, title]) => {
    const places = task.landmarks.filter((place) => place.zone === zone);
    return places.length > 0 && element("section", {}, element("h3", {}, title), list("", places.map(row)));
  });

  return [
    heading(you.stage === "organiser" ? "Write an example" : "Say where to meet"),
    paragraph(
      "lead",
      "You are at the ",
      button("goal-link", task.goal.type, async () => (await shown)?.visit(task.goal)),
      " under the red pin. A friend is at the blue start, with the same map but no pin.",
    ),
    element(
      "form",
      { onsubmit },
      element("label", { htmlFor: "text" }, "Your description"),
      text.nodes,
      problem,
      buttons(element("button", { className: "primary" }, "Send"), button("quiet", "Skip this one", skip)),
    ),
    guidelines("Rules", you.stage !== "qualified"),
    folded(`Landmarks (${task.landmarks.length})`, false, zones),
    folded("Legend", false, legend()),
  ];
}
