// The ticked rows of the table of workers, and the buttons that act on them.

import { setText } from "../dom.js";
import { counted } from "../wording.js";

const bar = document.getElementById("selection");
const label = document.getElementById("selected");
const advice = label?.textContent;
const boxes = () => [...document.querySelectorAll('[name="worker"]:enabled')];

export const selectedWorkers = () => boxes().flatMap((box) => (box.checked ? box.value : []));

function draw() {
  const { length } = selectedWorkers();
  const all = document.getElementById("select-all");
  if (all) all.checked = length > 0 && length === boxes().length;
  bar.disabled = !length;
  document.getElementById("erase-selected").disabled = length > 1;
  setText(label, length ? `${counted(length, "worker")} selected` : advice);
}

export function clearSelection() {
  for (const box of document.querySelectorAll('[name="worker"]')) box.checked = false;
  draw();
}

export function followSelection() {
  if (!bar) return;
  const panel = document.querySelector('[data-panel="workers"]');
  panel.addEventListener("panelshown", draw);
  panel.addEventListener("change", ({ target }) => {
    if (target.id === "select-all") for (const box of boxes()) box.checked = target.checked;
    draw();
  });
}
