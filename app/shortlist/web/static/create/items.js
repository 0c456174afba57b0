// The items step. Each source keeps what it was given, and the chosen one counts.

import { setText } from "../dom.js";
import { number } from "../wording.js";
import { showErrors } from "./errors.js";
import { form, setField } from "./fields.js";
import { columnControls, List } from "./lists.js";
import { Systems } from "./systems.js";
import { tooLarge, Uploads } from "./uploads.js";

const TYPING_MILLISECONDS = 300;
/** A text box that holds more than this makes the whole page slow. */
const MOST_PASTED_CHARACTERS = 200_000;
const MEDIA_TYPE = /^(image|audio|video)\/|^application\/pdf$/;

const step = document.getElementById("items-step");
const pasted = document.getElementById("pasted");
const sources = {
  paste: new List("paste", changed),
  file: new List("file", changed),
  media: new Uploads(changed),
  systems: new Systems("systems", changed),
};

export const chosenSource = () => sources[form.elements._source.value];

/** Why these items cannot make a job, if they cannot. */
export function itemsProblem() {
  const { problem, count } = chosenSource();
  const most = Number(form.dataset.maxItems);
  return problem ?? (count > most ? `A job takes at most ${number(most)} items.` : null);
}

function changed() {
  const source = chosenSource();
  const detail = itemsProblem();
  setText(document.getElementById("items-count"), source.status);
  document.getElementById("remove-uploads").hidden = source !== sources.media || !source.count;
  source.draw();
  form.dispatchEvent(new Event("itemschange"));
  showErrors("items", detail ? [{ pointer: "#/items", detail }] : []);
}

async function takeTable(file) {
  if (chosenSource() !== sources.systems) setField("_source", "file");
  const source = chosenSource();
  const problem = tooLarge(file, Number(form.dataset.maxFileBytes));
  const data = problem ? null : await file.arrayBuffer().catch(() => null);
  if (data) source.set({ name: file.name, data });
  else source.refuse(problem ?? `${file.name} cannot be read. Choose a file, not a folder.`);
}

function takeMedia(files) {
  setField("_source", "media");
  sources.media.add(files);
}

function takeDropped(files) {
  if (files.length === 1 && !MEDIA_TYPE.test(files[0].type)) takeTable(files[0]);
  else if (files.length) takeMedia(files);
}

function takeLongPaste(event) {
  const text = event.clipboardData.getData("text/plain");
  if (text.length <= MOST_PASTED_CHARACTERS) return;
  event.preventDefault();
  const { value, selectionStart, selectionEnd } = pasted;
  const whole = [value.slice(0, selectionStart), text, value.slice(selectionEnd)];
  takeTable(new File(whole, "your pasted list"));
  document.getElementById("table-file").focus();
}

export function onFilesChosen(id, take) {
  const input = document.getElementById(id);
  input.addEventListener("change", () => {
    if (input.files.length) take([...input.files]);
    input.value = "";
  });
}

function acceptDrops() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  // Anywhere on the page: a near miss would make the browser leave it to show the file.
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    step.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => step.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    step.classList.remove("dragging");
    takeDropped([...event.dataTransfer.files]);
  });
}

export async function startItems() {
  await Promise.all(Object.values(sources).map((source) => source.restore()));
  pasted.value = sources.paste.input?.data ?? "";
  pasted.addEventListener("input", () => {
    sources.paste.set(pasted.value.trim() ? { data: pasted.value } : null, TYPING_MILLISECONDS);
  });
  pasted.addEventListener("paste", takeLongPaste);
  onFilesChosen("table-file", ([file]) => takeTable(file));
  onFilesChosen("outputs-file", ([file]) => takeTable(file));
  form.elements._missing.addEventListener("change", () => sources.systems.read());
  onFilesChosen("media-files", takeMedia);
  for (const control of columnControls) {
    control.addEventListener("change", () => chosenSource().choose(control));
  }
  step.addEventListener("input", (event) => event.target.name && changed());
  acceptDrops();
  changed();
}
