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
    return this.parsed?.items ?? [];
  }

  inputs() {
    return this.parsed?.inputs;
  }

  warnings() {
    return this.parsed?.warnings ?? [];
  }

  drawColumns() {}
}
