// The page behind a join link: the way in for a newcomer, then the work.

import { Memory } from "./memory.js";
import { instructionsScreen, messageScreen } from "./screens.js";
import { join, serverFor } from "./server.js";
import { Stage } from "./stage.js";
import { Work } from "./work.js";

const link = JSON.parse(document.getElementById("link").textContent);
const stage = new Stage(document.getElementById("main"));

// A worker is remembered by job, so that an old link and its replacement both lead back to them.
const jobsByCode = new Memory("codes");
if (link.job) jobsByCode.set(link.code, link.job);
const memory = new Memory(link.job ?? jobsByCode.get(link.code));

function pressed(showScreen) {
  return new Promise((resolve) => stage.show(showScreen(resolve)));
}

async function admit() {
  await pressed((onclick) => instructionsScreen(link.introduction, { label: "Start", onclick }));
  try {
    const token = memory.get("token") ?? (await join(link.code));
    // Another tab may have joined meanwhile.
    memory.set("token", memory.get("token") ?? token);
  } catch (error) {
    stage.notify(error.message);
  }
}

if (!memory.get("token") && !link.job) {
  const action = { label: "Type a code", onclick: () => location.assign("/join") };
  stage.show(messageScreen("unknown_link", { action }));
} else if (!memory.get("token") && link.finished) {
  stage.show(messageScreen("finished"));
} else {
  while (!memory.get("token")) await admit();
  new Work(stage, serverFor(memory.get("token")), memory);
}
