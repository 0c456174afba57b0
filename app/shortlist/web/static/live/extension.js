// The dialog that adds tasks to a finished job.

import { api, ApiError } from "../api.js";
import { number, workTime } from "../wording.js";
import { jobPath } from "./orders.js";
import { whileChanging } from "./panels.js";

const dialog = document.getElementById("extension");
const form = dialog.querySelector("form");
const budget = form.elements.budget;
const refusal = document.getElementById("extension-error");

function describeCost() {
  const tasks = budget.valueAsNumber;
  if (!budget.validity.valid) return "";
  if ("free" in form.dataset) return "A rehearsal costs nothing.";
  const time = workTime(tasks * form.dataset.secondsPerTask);
  return `About ${time} of work, at a cost of ${number(tasks * form.dataset.costPerTask, 2)}.`;
}

function showCost() {
  refusal.textContent = "";
  document.getElementById("extension-cost").textContent = describeCost();
}

export function offerExtension() {
  let revision;
  document.addEventListener("click", (event) => {
    if (event.target.id !== "extend") return;
    revision = Number(event.target.dataset.revision);
    showCost();
    dialog.showModal();
  });
  budget.addEventListener("input", showCost);
  document.getElementById("extension-close").addEventListener("click", () => dialog.close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await whileChanging(async () => {
        await api("POST", `${jobPath}/extend`, { budget: budget.valueAsNumber, revision });
        dialog.close();
      });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      refusal.textContent = error.message;
    }
  });
}
