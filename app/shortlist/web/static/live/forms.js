// The forms on a job's tabs, by id. What was typed stays until the API has taken it.

import { element } from "../dom.js";
import { counted, number } from "../wording.js";
import { attempt, confirmed, send } from "./orders.js";

const DAY_SECONDS = 24 * 3600;

async function invite({ invitees }) {
  const rows = invitees.value.split("\n").filter((line) => line.trim());
  const people = rows.map((line) => {
    const [name, ...items] = line.split(line.includes("\t") ? "\t" : ";").map((cell) => cell.trim());
    return { name, own_items: items.filter(Boolean) };
  });
  await send("POST", "/invitations", { invitees: people });
  invitees.value = "";
}

async function erase({ participant }) {
  const id = participant.value.trim();
  const { detail } = document.getElementById("erase-selected").dataset;
  if (!(await confirmed({ question: `Erase participant ${id}?`, detail }, "Erase"))) return;
  await send("POST", "/erase", { participant: id });
  participant.value = "";
}

async function exportTasks({ count, days }) {
  const lease_seconds = days.valueAsNumber * DAY_SECONDS;
  await send("POST", "/batches", { count: count.valueAsNumber || undefined, lease_seconds });
}

async function importAnswers(controls) {
  const [file] = controls.answers.files;
  const query = new URLSearchParams({ filename: file.name });
  for (const { name, value } of controls) {
    if (name.endsWith("_column") && value.trim()) query.set(name, value.trim());
  }
  const report = document.getElementById("imported");
  report.hidden = true;
  const { statuses, warnings } = await send("POST", `/batches/answers?${query}`, file);
  controls.answers.value = "";
  const rows = Object.values(statuses).reduce((sum, count) => sum + count, 0);
  const lines = [`Accepted ${number(statuses.accepted ?? 0)} of ${counted(rows, "row")}.`, ...warnings];
  report.replaceChildren(...lines.map((line) => element("p", {}, line)));
  report.className = `notice ${warnings.length ? "warn" : "good"}`;
  report.hidden = false;
}

export function takeForms() {
  const actions = { invite, erase, export: exportTasks, import: importAnswers };
  for (const [id, act] of Object.entries(actions)) {
    const form = document.getElementById(id);
    form?.addEventListener("submit", (event) => {
      event.preventDefault();
      attempt(() => act(form.elements));
    });
  }
}
