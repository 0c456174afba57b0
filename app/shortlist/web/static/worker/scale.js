// The controls of a rate job.

import { element } from "../dom.js";
import { shortcutButton } from "./shortcuts.js";

const MOST_BUTTONS = 11;

export function scaleKind([low, high]) {
  if (low === 0 && high === 1) return "yes-no";
  const isWhole = Number.isInteger(low) && Number.isInteger(high);
  return isWhole && high - low < MOST_BUTTONS ? "buttons" : "slider";
}

/** `rate(event, rating)` is called with the click that gives the rating. */
export function scaleControls(scale, rate) {
  const controls = { "yes-no": yesOrNo, buttons, slider }[scaleKind(scale)](scale, rate);
  return element("div", { class: "scale", role: "group", "aria-label": "Your rating" }, ...controls);
}

/** Lets the arrow keys walk along the scale, from wherever the focus is. */
export function moveAlongScale(root, event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step || event.defaultPrevented || event.altKey || event.metaKey) return;
  if (event.target.closest("audio, video, input")) return;
  const range = root.querySelector(".scale input");
  if (range) return range.focus();
  const all = [...root.querySelectorAll(".scale button")];
  const index = all.indexOf(event.target);
  all[index < 0 ? Math.floor(all.length / 2) : index + step]?.focus();
}

function yesOrNo(_, rate) {
  return [
    shortcutButton("No", ["ArrowLeft", "N"], { onclick: (event) => rate(event, 0) }),
    shortcutButton("Yes", ["ArrowRight", "Y"], { onclick: (event) => rate(event, 1) }),
  ];
}

function buttons([low, high], rate) {
  const ratings = Array.from({ length: high - low + 1 }, (_, index) => low + index);
  const button = (rating) => {
    const keys = rating >= 0 && rating <= 9 ? [`${rating}`] : [];
    return shortcutButton(`${rating}`, keys, { onclick: (event) => rate(event, rating) });
  };
  return [...ratings.map(button), ends(`${low} is lowest`, `${high} is highest`)];
}

function slider([low, high], rate) {
  const isWhole = Number.isInteger(low) && Number.isInteger(high);
  const onclick = (event) => rate(event, range.valueAsNumber);
  const confirm = element("button", { type: "button", class: "primary", onclick });
  const range = element("input", {
    type: "range",
    min: low,
    max: high,
    step: isWhole ? 1 : Number(((high - low) / 100).toPrecision(10)),
    "aria-label": "Rating",
    oninput: () => (confirm.textContent = `Rate ${range.value}`),
    onkeydown: (event) => event.key === "Enter" && !event.repeat && confirm.click(),
  });
  range.value = (low + high) / 2;
  confirm.textContent = `Rate ${range.value}`;
  return [range, ends(`${low}`, `${high}`), confirm];
}

function ends(...labels) {
  const spans = labels.map((label) => element("span", {}, label));
  return element("div", { class: "scale-ends" }, ...spans);
}
