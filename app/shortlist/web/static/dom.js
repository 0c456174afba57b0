// Making and changing elements, for every page.

const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Strings among the children stay text. An attribute named `on…` is a listener. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

/** Puts `child` in `parent`, unless it is there already: moving a node restarts its media. */
export function place(parent, child) {
  if (child.parentNode === parent) return false;
  parent.replaceChildren(child);
  return true;
}

/** Screen readers repeat a live region whenever it is written, even with the same words. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** The server writes times in UTC. */
export function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    time.textContent = localTime.format(new Date(time.dateTime));
  }
}
