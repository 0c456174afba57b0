// The file that is shown above every task.

import { faultsOf, showErrors } from "./errors.js";
import { form, setField } from "./fields.js";
import { onFilesChosen } from "./items.js";
import { upload } from "./uploads.js";

const name = document.getElementById("context-name");
const remove = document.getElementById("context-remove");
let sending = null;

export const contextSettled = () => sending;

function draw() {
  name.textContent = form.elements._context_name.value;
  remove.hidden = !name.textContent;
}

function keep(id, filename) {
  setField("context/upload", id);
  setField("_context_name", filename);
  showErrors("context", []);
}

async function send(file) {
  name.textContent = "Uploading…";
  try {
    keep((await upload(file)).id, file.name);
  } catch (error) {
    showErrors("context", [{ pointer: "#/context/upload", detail: faultsOf(error)[0].detail }]);
  }
  draw();
}

export function startContext() {
  onFilesChosen("context-file", ([file]) => (sending = send(file)));
  remove.addEventListener("click", () => {
    keep("", "");
    draw();
    document.getElementById("context-file").focus();
  });
  draw();
}
