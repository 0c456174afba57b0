// Items that are systems, from a long table of item, input and output.

import { counted } from "../wording.js";
import { form } from "./fields.js";
import { List } from "./lists.js";

export class Systems extends List {
  get status() {
    if (this.reading || !this.parsed) return super.status;
    const inputs = counted(this.parsed.inputs.length, "input");
    return `${counted(this.count, "item")} on ${inputs}, from ${this.input.name}`;
  }

  parsePath(filename) {
    const missing = form.elements._missing.value;
    return `/v1/outputs/parse?${new URLSearchParams({ filename, missing })}`;
  }

  items() {
    const items = this.parsed?.items ?? [];
    const format = form.elements._output_format.value;
    if (format === "plain") return items;
    // Only a plain string may be empty.
    const formatted = ([input, text]) => [input, text.trim() ? { text, format } : text];
    return items.map(({ outputs, ...item }) => ({
      ...item,
      outputs: Object.fromEntries(Object.entries(outputs).map(formatted)),
    }));
  }

  inputs() {
    return this.parsed?.inputs;
  }

  warnings() {
    return this.parsed?.warnings ?? [];
  }

  drawColumns() {}
}
