import { startContext } from "./context.js";
import { discardDraft, notes } from "./draft.js";
import { clearErrors } from "./errors.js";
import { applyConditions, form, restore, snapshot } from "./fields.js";
import { startItems } from "./items.js";
import { startLaunching } from "./launch.js";
import { refreshPlan } from "./plan.js";

restore(notes.get("fields") ?? {});
applyConditions();

// Capturing, so that every other listener finds the right fields on show.
form.addEventListener("input", applyConditions, { capture: true });
form.addEventListener("input", ({ target }) => {
  if (!target.name) return;
  notes.set("fields", snapshot());
  clearErrors(({ source, place }) => source === "launch" && (place === target || !place.name));
  refreshPlan();
});
form.addEventListener("itemschange", () => {
  clearErrors(({ source, place }) => source === "launch" && !place.name);
  refreshPlan();
});
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("online", refreshPlan);

document.getElementById("discard").addEventListener("click", async () => {
  if (!confirm("Clear the items and everything that you typed?")) return;
  await discardDraft();
  location.reload();
});

await startItems();
startContext();
startLaunching();
form.inert = false;
