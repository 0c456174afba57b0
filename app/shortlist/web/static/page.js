// What any requester page may use: copy buttons, confirmations and local times.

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

const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
for (const time of document.querySelectorAll("time[datetime]")) {
  time.textContent = localTime.format(new Date(time.dateTime));
}
