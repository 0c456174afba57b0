// The last screen: why the work is over, and the way back to the platform that sent the worker.

import { element } from "../dom.js";
import { messageScreen } from "./screens.js";

/** Long enough to read the code, in case the platform's page fails to open. */
const REDIRECT_MILLISECONDS = 4000;
const PAID = ["completed", "waited"];

/** `state` and `exit` are those of the lease call. `action` is as for `messageScreen`. */
export function farewellScreen(state, exit, memory, action) {
  const screen = messageScreen(exit.reason === "completed" ? state : exit.reason, { action });
  const parts = [];
  if (exit.code) {
    const advice = exit.url ? "Your completion code" : "Enter this completion code where you started";
    parts.push(element("p", { class: "small" }, advice), element("p", { class: "exit-code" }, exit.code));
  }
  if (exit.url) {
    const way = element("a", { class: "button primary", href: exit.url });
    way.textContent = `Return to ${way.hostname}`;
    parts.push(way);
    // Once only, so that the Back button leads to the code.
    if (PAID.includes(exit.reason) && !memory.get("redirected")) {
      parts.push(element("p", { class: "hint" }, "You will be taken there in a moment."));
      setTimeout(() => screen.isConnected && redirect(exit.url, memory), REDIRECT_MILLISECONDS);
    }
  }
  screen.querySelector("p").after(...parts);
  if (parts.length) screen.querySelector("button")?.classList.remove("primary");
  return screen;
}

function redirect(url, memory) {
  memory.set("redirected", true);
  location.assign(url);
}
