// Buttons with [data-order] call the API; templates/live/orders.html makes them.

import { api, ApiError } from "../api.js";
import { whileChanging } from "./panels.js";

const REFUSAL_MILLISECONDS = 10_000;

const root = document.getElementById("live");
const refusal = document.getElementById("refusal");
const dialog = document.getElementById("confirmation");
let isBusy = false;
let hiding;

export const jobPath = `/v1/jobs/${root.dataset.job}`;

function confirmed({ question, detail }, label) {
  document.getElementById("confirmation-title").textContent = question;
  document.getElementById("confirmation-detail").textContent = detail;
  document.getElementById("confirmation-yes").textContent = label;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

async function give(button) {
  // Copied now: by the time it is confirmed, the button may name the next round.
  const { order, method, body, then, ...wording } = { ...button.dataset };
  if (wording.question && !(await confirmed(wording, button.textContent))) return;
  const send = async () => {
    const reply = await api(method, jobPath + order, body && JSON.parse(body));
    if (then) location.assign(then.replace("{id}", reply?.id));
  };
  await whileChanging(send, { leaves: Boolean(then) });
}

function closeMenu(menu) {
  if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
  menu.open = false;
}

export function takeOrders() {
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") root.querySelectorAll(".menu[open]").forEach(closeMenu);
  });
  document.addEventListener("click", async (event) => {
    if (!event.target.closest("summary")) root.querySelectorAll(".menu[open]").forEach(closeMenu);
    const button = event.target.closest("[data-order]");
    // The second click of a double click would land on Resume.
    if (!button || isBusy || event.detail > 1) return;
    isBusy = refusal.hidden = true;
    try {
      await give(button);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      refusal.textContent = error.message;
      refusal.hidden = false;
      clearTimeout(hiding);
      hiding = setTimeout(() => (refusal.hidden = true), REFUSAL_MILLISECONDS);
    } finally {
      isBusy = false;
    }
  });
}
