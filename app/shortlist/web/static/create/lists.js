// Items that are text: pasted, or in a file. The server reads both.

import { api, ApiError } from "../api.js";
import { element } from "../dom.js";
import { counted, number } from "../wording.js";
import { shelf } from "./draft.js";
import { faultsOf } from "./errors.js";
import { form } from "./fields.js";
import { showMessages } from "./messages.js";

const PREVIEW_ROWS = 5;
const PREVIEW_CHARACTERS = 160;
const NUMBERED = "";

const textColumn = document.getElementById("text-column");
const idColumn = document.getElementById("id-column");
const hasHeader = document.getElementById("has-header");

export const columnControls = [textColumn, idColumn, hasHeader];

export class List {
  /** `{name, data, choices}`: a file's name if it has one, its bytes, and the columns chosen. */
  input = null;
  parsed = null;
  /** The last reply that named the columns. */
  layout = null;
  problem = null;
  mayRetry = false;
  /** While the server reads the input: the way to abort that, and the promise of its end. */
  reading = null;
  finished = null;

  constructor(key, onChange) {
    this.key = key;
    this.onChange = onChange;
  }

  get count() {
    return this.parsed?.items.length ?? 0;
  }

  get status() {
    if (this.reading) return "Reading…";
    if (!this.parsed) return "";
    return counted(this.count, "item") + (this.input.name ? ` from ${this.input.name}` : "");
  }

  async restore() {
    this.input = (await shelf.get(this.key)) ?? null;
    this.read();
  }

  set(input, delay = 0) {
    this.input = input;
    shelf.set(this.key, input);
    this.read(delay);
  }

  refuse(problem) {
    this.set(null);
    this.problem = problem;
    this.onChange();
  }

  /** Another header gives the columns other names, so it drops the choice of them. */
  choose(control) {
    const choices =
      control === hasHeader
        ? { header: hasHeader.checked }
        : { ...this.input.choices, text_column: textColumn.value, id_column: idColumn.value };
    this.set({ ...this.input, choices });
  }

  read(delay = 0) {
    this.reading?.abort();
    this.reading = this.problem = null;
    if (this.input) {
      this.reading = new AbortController();
      this.finished = this.parse(this.reading.signal, delay);
    } else {
      this.parsed = this.layout = null;
    }
    this.onChange();
  }

  async parse(signal, delay) {
    await new Promise((resolve) => setTimeout(resolve, delay));
    const { name = "", data, choices } = this.input ?? {};
    const path = this.parsePath(name, choices);
    try {
      this.parsed = this.layout = await api("POST", path, new Blob([data]), { signal });
    } catch (error) {
      if (signal.aborted) return;
      this.parsed = null;
      this.problem = faultsOf(error)[0].detail;
      this.mayRetry = error instanceof ApiError && (error.status === 0 || error.status >= 500);
      // After a bad choice of column, the columns stay on offer.
      if (!choices) this.layout = null;
    }
    this.reading = null;
    this.onChange();
  }

  parsePath(filename, choices) {
    return `/v1/items/parse?${new URLSearchParams({ filename, ...choices })}`;
  }

  async settled() {
    if (this.problem && this.mayRetry && this.input) this.read();
    while (this.reading) await this.finished;
  }

  items() {
    const format = form.elements._format.value;
    return (this.parsed?.items ?? []).map(({ id, text }) => {
      if (format === "plain") return { id, text };
      if (format === "markdown") return { id, text, format };
      return { id, url: text, ...(format !== "url" && { kind: format }) };
    });
  }

  draw() {
    if (!this.reading) this.drawColumns();
    showMessages(document.getElementById("item-warnings"), this.warnings());
    const first = this.parsed?.items.slice(0, PREVIEW_ROWS) ?? [];
    const preview = document.getElementById("item-preview");
    preview.hidden = !first.length;
    preview.querySelector("tbody").replaceChildren(...first.map(previewRow));
    const unseen = this.count - first.length;
    preview.querySelector(".hint").textContent = unseen ? `And ${number(unseen)} more.` : "";
  }

  warnings() {
    if (!this.parsed) return [];
    const isText = ["plain", "markdown"].includes(form.elements._format.value);
    const areLinks = this.parsed.items.every(({ text }) => /^https?:\/\/\S+$/i.test(text));
    const advice = "These look like links. To show what they lead to, change “Show each item as”.";
    return [...this.parsed.warnings, ...(isText && areLinks ? [advice] : [])];
  }

  drawColumns() {
    const { layout } = this;
    const isTable = layout?.columns.length > 1;
    document.getElementById("columns").hidden = !isTable;
    document.getElementById("header-choice").hidden = !(isTable || (layout && this.input.name));
    if (!layout) return;
    const chosen = { ...layout, ...(!this.parsed && this.input.choices) };
    const options = () => layout.columns.map((column) => new Option(column, column));
    textColumn.replaceChildren(...options());
    idColumn.replaceChildren(new Option("None: number the items", NUMBERED), ...options());
    textColumn.value = chosen.text_column;
    idColumn.value = chosen.id_column ?? NUMBERED;
    hasHeader.checked = chosen.header;
  }
}

function previewRow({ id, text }) {
  const clipped = text.length > PREVIEW_CHARACTERS ? `${text.slice(0, PREVIEW_CHARACTERS)}…` : text;
  return element("tr", {}, element("td", {}, id), element("td", { dir: "auto" }, clipped));
}
