// The lists of practice tasks and checks, whose rows come and go.

import { applyConditions, form, readFields, unfold } from "./fields.js";

const MOST_SUGGESTIONS = 200;
const INDEXED = ["name", "id", "for"];
const sections = [...form.querySelectorAll("[data-known]")];

const rowsOf = (section) => [...section.querySelector(".known").children];

function addRow(section) {
  section.querySelector(".known").append(section.querySelector("template").content.cloneNode(true));
  renumber(section);
}

/** A control's name is its path in the JSON, so the indexes must have no holes. */
function renumber(section) {
  rowsOf(section).forEach((row, index) => {
    for (const node of row.querySelectorAll("input, label")) {
      for (const name of INDEXED.filter((each) => node.hasAttribute(each))) {
        node.setAttribute(name, node.getAttribute(name).replace(/([/-])(N|\d+)/, `$1${index}`));
      }
    }
  });
}

function edit(section, { target }) {
  if (target.matches("[data-add]")) {
    addRow(section);
    applyConditions();
    rowsOf(section).at(-1).querySelector("input:enabled").focus();
  } else if (target.matches("[data-remove]")) {
    target.closest("li").remove();
    renumber(section);
    section.querySelector("[data-add]").focus();
  } else return;
  form.dispatchEvent(new Event("fieldschange"));
}

/** Makes the rows that the `saved` fields of a draft need. */
export function startKnownTasks(saved) {
  for (const section of sections) {
    while (`${section.dataset.known}/${rowsOf(section).length}/better` in saved) {
      addRow(section);
      unfold(section);
    }
    section.addEventListener("click", (event) => edit(section, event));
  }
}

/** For the plan, which should not fail over a row that is still being typed. */
export function finishedKnownTasks() {
  const fields = readFields();
  const finished = (section) =>
    rowsOf(section).flatMap((row, index) =>
      row.querySelector("input:invalid") ? [] : [fields[section.dataset.known]?.[index] ?? []].flat(),
    );
  return Object.fromEntries(sections.map((section) => [section.dataset.known, finished(section)]));
}

export function suggestIds(source) {
  const items = form.elements._known_as.value === "id" ? source.items() : [];
  const options = items.slice(0, MOST_SUGGESTIONS).map(({ id, text }) => new Option(text ?? "", id));
  document.getElementById("item-ids").replaceChildren(...options);
}
