// The worker's view over a pretend server, so that nothing is stored.

import { Memory } from "./memory.js";
import { isVote } from "./outbox.js";
import { instructionsScreen } from "./screens.js";
import { Stage } from "./stage.js";
import { Work } from "./work.js";

/** `preview` is a reply of POST /v1/previews. It runs in `root` until `signal` aborts. */
export function showPreview(root, preview, signal) {
  const stage = new Stage(root, signal);
  const onclick = () => new Work(stage, pretendServer(preview), new Memory(), signal);
  stage.show(instructionsScreen(preview, { label: "Start", onclick }));
}

function pretendServer(preview) {
  const { items, scale, quota } = preview;
  const answers = new Map();
  const at = (index) => items[index % items.length];
  const taskNumbered = (number) => ({
    id: `${number}`,
    round: 1,
    attempt: 1,
    ...(scale ? { item: at(number) } : { left: at(2 * number), right: at(2 * number + 1) }),
  });
  return {
    briefing: async () => ({ ...preview, answered: 0 }),
    async lease(count) {
      const left = (quota ?? Infinity) - [...answers.values()].filter(isVote).length;
      const length = Math.min(count, left);
      const tasks = Array.from({ length }, (_, index) => taskNumbered(answers.size + index));
      return { state: length ? "work" : "quota", tasks, retry_after: 0 };
    },
    async answer(sent) {
      for (const answer of sent) answers.set(answer.task, answer);
      return { results: sent.map(() => ({ status: "accepted" })) };
    },
    async undo({ task }) {
      answers.delete(task);
      return taskNumbered(Number(task));
    },
    handBack: async () => {},
    isReachable: async () => true,
  };
}
