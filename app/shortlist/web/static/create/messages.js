import { element } from "../dom.js";

const MOST_SHOWN = 10;

/** Fills a list with sentences, and hides it when there are none. */
export function showMessages(list, messages) {
  const lines = messages.slice(0, MOST_SHOWN);
  if (messages.length > MOST_SHOWN) lines.push(`And ${messages.length - MOST_SHOWN} more.`);
  list.hidden = !lines.length;
  // A screen reader would repeat an alert that is written again.
  if (list.textContent === lines.join("")) return;
  list.replaceChildren(...lines.map((line) => element("li", {}, line)));
}
