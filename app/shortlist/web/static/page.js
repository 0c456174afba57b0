// What any requester page may use: copy buttons, confirmations and local times.

import { showLocalTimes } from "./dom.js";

const COPIED_MILLISECONDS = 1500;

async function copy(source) {
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  // The clipboard API does not exist over plain HTTP.
  if (!navigator.clipboard) return document.execCommand("copy");
  return navigator.clipboard.writeText(source.value ?? source.innerText).then(
    () => true,
    () => false,
  );
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  button.dataset.label ??= button.textContent;
  button.setAttribute("aria-live", "polite");
  const copied = await copy(document.querySelector(button.dataset.copy));
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = button.dataset.label), COPIED_MILLISECONDS);
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

showLocalTimes(document);
