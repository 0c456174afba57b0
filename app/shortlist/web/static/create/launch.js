// What can be done with the draft: preview it, rehearse it, or start the job.

import { api } from "../api.js";
import { openPreview } from "../worker/preview-dialog.js";
import { contextSettled } from "./context.js";
import { discardDraft, notes } from "./draft.js";
import { faultsOf, invalidFields, showErrors } from "./errors.js";
import { readFields } from "./fields.js";
import { chosenSource, itemsProblem } from "./items.js";

const MAX_TITLE_LENGTH = 200;

const status = document.getElementById("action-status");
const advice = status.textContent;
let key = notes.get("key") ?? newKey();
let isBusy = false;

function newKey() {
  const fresh = crypto.getRandomValues(new Uint32Array(4)).join("-");
  notes.set("key", fresh);
  return fresh;
}

function jobRequest() {
  const job = { ...readFields(), items: chosenSource().items(), inputs: chosenSource().inputs?.() };
  job.title ??= [...(job.question ?? "")].slice(0, MAX_TITLE_LENGTH).join("");
  if (Object.keys(job.context ?? {}).every((name) => name === "format")) delete job.context;
  return job;
}

/** Sending the same draft again, even after a refresh, returns the job that it already made. */
async function create(job) {
  const send = () => api("POST", "/v1/jobs", job, { headers: { "Idempotency-Key": key } });
  try {
    return await send();
  } catch (error) {
    if (error.errors?.[0]?.pointer !== "#/Idempotency-Key") throw error;
    key = newKey();
    return send();
  }
}

async function start(job) {
  const { id } = await create(job);
  await discardDraft();
  await leaveFor(`/jobs/${id}`);
}

async function rehearse(job) {
  const { id } = await create({ ...job, rehearsal: true });
  key = newKey();
  await leaveFor(`/jobs/${id}?draft`);
}

/** Never settles, so that the buttons stay busy until the page has gone. */
function leaveFor(path) {
  addEventListener("pageshow", () => location.reload());
  location.assign(path);
  return new Promise(() => {});
}

function ownFaults(job, needsFields) {
  const detail = itemsProblem() ?? (job.items.length < 2 ? "Add at least two items." : null);
  return [...(detail ? [{ pointer: "#/items", detail }] : []), ...(needsFields ? invalidFields() : [])];
}

/** The API knows an item by its position; a person knows it by its id. */
function withItemNamed({ pointer, detail }, job) {
  const item = job.items[pointer.match(/^#\/items\/(\d+)/)?.[1]];
  return { pointer, detail: item ? `Item “${item.id}”: ${detail}` : detail };
}

async function attempt(act, needsFields) {
  await Promise.all([chosenSource().settled(), contextSettled()]);
  const job = jobRequest();
  let faults = ownFaults(job, needsFields);
  try {
    if (!faults.length) await act(job);
  } catch (error) {
    faults = faultsOf(error).map((fault) => withItemNamed(fault, job));
  }
  const first = showErrors("launch", faults);
  first?.focus({ preventScroll: true });
  first?.scrollIntoView({ block: "center" });
}

function offer(id, doing, act, { needsFields = true } = {}) {
  const button = document.getElementById(id);
  button.addEventListener("click", async () => {
    if (isBusy) return;
    isBusy = true;
    button.setAttribute("aria-disabled", "true");
    status.textContent = doing;
    try {
      await attempt(act, needsFields);
    } finally {
      isBusy = false;
      button.removeAttribute("aria-disabled");
      status.textContent = advice;
    }
  });
}

export function startLaunching() {
  offer("start", "Starting the job…", start);
  offer("rehearse", "Starting a rehearsal…", rehearse);
  offer("preview", "Opening the preview…", openPreview, { needsFields: false });
}
