// Items that are files, each uploaded as soon as it is chosen.

import { api, ApiError } from "../api.js";
import { element } from "../dom.js";
import { counted, number } from "../wording.js";
import { shelf } from "./draft.js";
import { faultsOf } from "./errors.js";
import { form } from "./fields.js";
import { showMessages } from "./messages.js";

const AT_ONCE = 3;
const TILES_PER_PAGE = 24;
const MAX_NAME_LENGTH = 190;

const tiles = document.getElementById("uploads");
const more = document.getElementById("more-uploads");
const removeAll = document.getElementById("remove-uploads");
const byName = new Intl.Collator(undefined, { numeric: true });

export function tooLarge(file, limit) {
  if (file.size <= limit) return null;
  return `${file.name} is larger than ${number(limit / 2 ** 20)} MiB, the most that is accepted.`;
}

export async function upload(file) {
  const problem = tooLarge(file, Number(form.dataset.maxUploadBytes));
  if (problem) throw new ApiError(413, problem);
  return api("POST", `/v1/uploads?${new URLSearchParams({ filename: file.name })}`, file);
}

export class Uploads {
  /** `{name, upload, kind, url}` of each stored file. */
  files = [];
  waiting = [];
  senders = new Set();
  failures = [];
  sent = 0;
  total = 0;
  tileCount = TILES_PER_PAGE;
  problem = null;

  constructor(onChange) {
    this.onChange = onChange;
    more.addEventListener("click", () => {
      this.tileCount += 4 * TILES_PER_PAGE;
      this.draw();
    });
    removeAll.addEventListener("click", () => {
      if (confirm(`Remove ${counted(this.count, "file")} from the draft?`)) this.keep([]);
    });
    addEventListener("beforeunload", (event) => this.senders.size && event.preventDefault());
  }

  get count() {
    return this.files.length;
  }

  get status() {
    if (this.senders.size) return "Uploading…";
    return this.count ? counted(this.count, "item") : "";
  }

  async restore() {
    this.files = (await shelf.get("uploads")) ?? [];
  }

  add(chosen) {
    if (!this.senders.size) [this.sent, this.total, this.failures] = [0, 0, []];
    this.waiting = this.waiting.concat(chosen);
    this.total += chosen.length;
    while (this.senders.size < AT_ONCE && this.waiting.length) {
      const sender = this.sendWaiting().finally(() => {
        this.senders.delete(sender);
        this.keep(this.files.sort((a, b) => byName.compare(a.name, b.name)));
      });
      this.senders.add(sender);
    }
    this.onChange();
  }

  async sendWaiting() {
    for (let file; (file = this.waiting.shift()); ) {
      try {
        const { id, kind, url } = await upload(file);
        this.files.push({ name: this.freeName(file.name), upload: id, kind, url });
      } catch (error) {
        const { detail } = faultsOf(error)[0];
        this.failures.push(detail.includes(file.name) ? detail : `${file.name}: ${detail}`);
      }
      this.sent += 1;
      if (this.sent % TILES_PER_PAGE === 0) shelf.set("uploads", this.files);
      this.draw();
    }
  }

  /** A file's name is its item's id, and two folders may hold the same name. */
  freeName(wanted) {
    const stem = [...wanted].slice(0, MAX_NAME_LENGTH).join("");
    let name = stem;
    for (let copy = 2; this.files.some((file) => file.name === name); copy++) {
      name = `${stem} (${copy})`;
    }
    return name;
  }

  keep(files) {
    this.files = files;
    shelf.set("uploads", files);
    this.onChange();
  }

  async settled() {
    while (this.senders.size) await Promise.all(this.senders);
  }

  items() {
    return this.files.map((file) => ({ id: file.name, upload: file.upload }));
  }

  draw() {
    const progress = document.getElementById("upload-progress");
    progress.hidden = !this.senders.size;
    progress.querySelector("label").textContent =
      `${number(this.sent)} of ${counted(this.total, "file")} sent`;
    Object.assign(progress.querySelector("progress"), { max: this.total || 1, value: this.sent });
    showMessages(document.getElementById("upload-failures"), this.failures);
    const drawn = new Map([...tiles.children].map((tile) => [tile.dataset.name, tile]));
    const visible = this.files.slice(0, this.tileCount);
    tiles.replaceChildren(...visible.map((file) => drawn.get(file.name) ?? this.tile(file)));
    more.hidden = this.count <= this.tileCount;
  }

  tile({ name, kind, url }) {
    const onclick = () => {
      const at = this.files.findIndex((file) => file.name === name);
      this.keep(this.files.filter((file) => file.name !== name));
      const neighbour = tiles.children[at] ?? tiles.lastChild;
      (neighbour?.querySelector("button") ?? document.getElementById("media-files")).focus();
    };
    return element(
      "li",
      { "data-name": name },
      kind === "image"
        ? element("img", { src: url, alt: "", loading: "lazy" })
        : element("span", { class: "tile-kind" }, kind),
      element("span", { class: "tile-name", title: name }, name),
      element("button", { type: "button", "aria-label": `Remove ${name}`, onclick }, "×"),
    );
  }
}
