// The page behind a join link: the way in for a newcomer, then the work.

import { Memory } from "./memory.js";
import { instructionsScreen, messageScreen } from "./screens.js";
import { join, serverFor } from "./server.js";
import { Stage } from "./stage.js";
import { Work } from "./work.js";

const link = JSON.parse(document.getElementById("link").textContent);
const stage = new Stage(document.getElementById("main"));

// A worker is remembered by job, so that an old link and its replacement both lead back to them.
const doorsByCode = new Memory("codes");
if (link.door) doorsByCode.set(link.code, link.door);
const door = link.door ?? doorsByCode.get(link.code) ?? { parameters: [] };
const query = new URLSearchParams(location.search);
const isRecruited = door.parameters.length > 0;
// People who share a computer are told apart by their invitation or their participant id.
const person = door.personal ? link.code : isRecruited && query.get(door.parameters[0]);
const memory = new Memory(person ? `${door.job}/${encodeURIComponent(person)}` : door.job);

function pressed(showScreen) {
  return new Promise((resolve) => stage.show(showScreen(resolve)));
}

async function admit() {
  const given = door.parameters.filter((name) => query.has(name));
  const parameters = Object.fromEntries(given.map((name) => [name, query.get(name)]));
  while (!memory.get("token")) {
    try {
      const token = await join(link.code, parameters);
      // Another tab may have joined meanwhile.
      memory.set("token", memory.get("token") ?? token);
    } catch (error) {
      const text = error.message;
      await pressed((onclick) =>
        messageScreen("not_admitted", { text, action: { label: "Try again", onclick } }),
      );
    }
  }
}

/** Opening a personal link elsewhere replaces the token. Opening it here again takes it back. */
function rejoin() {
  memory.remove("token");
  location.reload();
}

if (!memory.get("token") && !link.door) {
  const action = { label: "Type a code", onclick: () => location.assign("/join") };
  stage.show(messageScreen("unknown_link", { action }));
} else if (!memory.get("token") && link.finished && !(isRecruited && person)) {
  stage.show(messageScreen("finished"));
} else {
  // Someone who took a place on a platform needs a code even if the job ended before they came.
  if (!memory.get("token") && !link.finished) {
    await pressed((onclick) => instructionsScreen(link.introduction, { label: "Start", onclick }));
  }
  await admit();
  new Work(stage, serverFor(memory.get("token")), memory, { rejoin: person && rejoin });
}
