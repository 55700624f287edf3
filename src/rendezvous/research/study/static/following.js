// The task of following a description. This page is never told where the goal is.

import { element } from "../../web/static/dom.js";
import { wordsBox } from "./drafts.js";
import { FLAGS } from "./guidelines.js";
import { attempt, button, buttons, folded, heading, problemLine, quoted } from "./parts.js";
import { COLOURS, showMap } from "./study-map.js";
import { legend } from "./symbols.js";

/** `send(act, fields, news)` posts an answer and goes on to the next task. */
export function followingPanel({ task, you, limits, map }, draft, send) {
  const isPractice = task.kind === "practise";
  const problem = problemLine();
  const hint = element("p", { className: "lead", role: "status" });
  hint.textContent = "You are at the blue start, and the goal is within 2 km. Zoom in, and press the map to pin it.";
  let { pin } = draft;
  let marker, hurry;

  function setPin(lngLat) {
    const { lat, lng } = lngLat.wrap();
    pin = { lat, lon: lng };
    draft.change({ pin });
    problem.textContent = "";
  }

  const points = [task.start, pin].filter(Boolean);
  showMap({ ...map, name: task.key }, points, "Arrows move, + and − zoom, Enter pins the centre").then((view) => {
    if (!view) return;
    const showPin = (at) => {
      if (!marker) {
        marker = view.addPin(at, "Your pin", COLOURS.pin, { draggable: true });
        marker.on("drag", () => setPin(marker.getLngLat()));
        marker.on("dragend", () => view.turnTags());
      }
      marker.setLngLat(at);
      view.turnTags();
      hint.textContent = "Your pin is on the map. Drag it or press elsewhere to move it, and then send it.";
    };
    view.addStart(task.start);
    if (pin) showPin(pin);
    hurry = onPointing(view.map, (lngLat) => {
      setPin(lngLat);
      showPin(lngLat);
    });
  });

  const sendPin = () =>
    attempt(problem, () => {
      hurry?.();
      if (!pin) throw new Error("Put a pin on the map first.");
      return send("pin", pin, "Your last pin is saved.");
    });
  const skip = () => attempt(problem, () => send("skip", {}, "Skipped."));

  return [
    heading(isPractice ? `Example ${you.practised + 1} of ${limits.practices}` : "Find the meeting place"),
    quoted(task.text),
    hint,
    problem,
    buttons(button("primary", "Send pin", sendPin), !isPractice && button("quiet", "Skip this one", skip)),
    !isPractice && flagForm(limits, draft, send),
    folded("Legend", true, legend()),
  ];
}

/** A press counts only after a moment, since a double click zooms. The function returned ends that wait. */
function onPointing(map, act) {
  let pressed, timer;
  const forget = () => {
    clearTimeout(timer);
    pressed = null;
  };
  const hurry = () => {
    if (pressed) act(pressed);
    forget();
  };
  map.on("click", ({ lngLat, originalEvent }) => {
    forget();
    if (originalEvent.detail < 2) [pressed, timer] = [lngLat, setTimeout(hurry, 250)];
  });
  map.on("zoomstart", ({ originalEvent }) => /^(dblclick|touch)/.test(originalEvent?.type) && forget());
  map.on("remove", forget);
  map.getCanvas().addEventListener("keydown", ({ key }) => key === "Enter" && act(map.getCenter()));
  window.onpagehide = hurry;
  return hurry;
}

function flagForm(limits, draft, send) {
  const problem = problemLine();
  const comment = wordsBox(draft, limits.characters, { id: "comment", rows: 2 });
  const choices = Object.entries(FLAGS).map(([value, label]) => {
    const kept = { checked: value === draft.flag, onchange: () => draft.change({ flag: value }) };
    return element("label", { className: "choice" }, element("input", { type: "radio", name: "flag", value, required: true, ...kept }), label);
  });
  const onsubmit = (event) => {
    event.preventDefault();
    const flag = new FormData(event.target).get("flag");
    attempt(problem, () => send("flag", { flag, comment: comment.read() }, "Your flag is saved. A reviewer will look at it."));
  };
  const form = element(
    "form",
    { onsubmit },
    element("fieldset", { ariaLabel: "What is wrong" }, choices),
    element("label", { htmlFor: "comment" }, "Comment"),
    comment.nodes,
    problem,
    buttons(element("button", { className: "secondary" }, "Send flag")),
  );
  return folded("Flag this description", Boolean(draft.flag || draft.words), form);
}
