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

const KEY_CAPS = { ArrowLeft: "←", ArrowRight: "→" };

/** A button that `pressShortcut` also presses with any of `keys`. The first is shown on it. */
export function shortcutButton(label, keys, attributes) {
  const text = KEY_CAPS[keys[0]] ?? keys[0];
  const cap = text && text !== label && element("kbd", { "aria-hidden": "true" }, text);
  const shortcuts = { type: "button", "aria-keyshortcuts": keys.join(" ") || null };
  return element("button", { ...shortcuts, ...attributes }, label, cap);
}

export function pressShortcut(root, event) {
  // A held Enter would press whatever gets the focus next, again and again.
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const isArrow = event.key.startsWith("Arrow");
  if (isArrow && event.target.closest("audio, video, input, pre, table")) return;
  const button = root.querySelector(`button[aria-keyshortcuts~="${CSS.escape(event.key)}" i]`);
  if (!button) return;
  event.preventDefault();
  if (!event.repeat) button.click();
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
