// The task of following a description. This page is never told where the goal is.

import { element } from "../../web/static/dom.js";
import { FLAGS } from "./guidelines.js";
import { attempt, button, buttons, folded, heading, problemLine, quoted } from "./parts.js";
import { COLOURS, showMap } from "./study-map.js";
import { legend } from "./symbols.js";

/** `send(act, fields, news)` posts an answer and goes on to the next task. */
export function followingPanel({ task, you, limits, map }, send) {
  const isPractice = task.kind === "practise";
  const problem = problemLine();
  const hint = element("p", { className: "lead", role: "status" });
  hint.textContent = "You are at the blue start, and the goal is within 2 km. Zoom in, and press the map to pin it.";
  let pin;

  showMap({ ...map, name: task.key }, [task.start], "Arrows move, + and − zoom, Enter pins the centre").then((view) => {
    view?.addStart(task.start);
    onPointing(view?.map, (lngLat) => {
      pin ??= view.addPin(lngLat, "Your pin", COLOURS.pin, { draggable: true });
      pin.setLngLat(lngLat);
      problem.textContent = "";
      hint.textContent = "Your pin is on the map. Drag it or press elsewhere to move it, and then send it.";
    });
  });

  const sendPin = () =>
    attempt(problem, () => {
      if (!pin) throw new Error("Put a pin on the map first.");
      const { lat, lng } = pin.getLngLat().wrap();
      return send("pin", { lat, lon: lng }, "Your last pin is saved.");
    });
  const skip = () => attempt(problem, () => send("skip", {}, "Skipped."));

  return [
    heading(isPractice ? `Example ${you.practised + 1} of ${limits.practices}` : "Find the meeting place"),
    quoted(task.text),
    hint,
    problem,
    buttons(button("primary", "Send pin", sendPin), !isPractice && button("quiet", "Skip this one", skip)),
    !isPractice && flagForm(limits, send),
    folded("Legend", true, legend()),
  ];
}

function onPointing(map, act) {
  if (!map) return;
  // A double click zooms, and must not move the pin on its way.
  let click;
  map.on("click", ({ lngLat, originalEvent }) => {
    clearTimeout(click);
    if (originalEvent.detail < 2) click = setTimeout(() => act(lngLat), 250);
  });
  map.on("zoomstart", ({ originalEvent }) => originalEvent && clearTimeout(click));
  map.on("remove", () => clearTimeout(click));
  map.getCanvas().addEventListener("keydown", ({ key }) => key === "Enter" && act(map.getCenter()));
}

function flagForm(limits, send) {
  const problem = problemLine();
  const choices = Object.entries(FLAGS).map(([value, label]) =>
    element("label", { className: "choice" }, element("input", { type: "radio", name: "flag", value, required: true }), label),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.target));
    attempt(problem, () => send("flag", fields, "Your flag is saved. A reviewer will look at it."));
  };
  const form = element(
    "form",
    { onsubmit },
    element("fieldset", { ariaLabel: "What is wrong" }, choices),
    element("label", { htmlFor: "comment" }, "Comment"),
    element("textarea", { id: "comment", name: "comment", rows: 2, maxLength: limits.characters, dir: "auto" }),
    problem,
    buttons(element("button", { className: "secondary" }, "Send flag")),
  );
  return folded("Flag this description", false, form);
}
