// The worker's view over a pretend server, so that nothing is stored.

import { Memory } from "./memory.js";
import { isVote } from "./outbox.js";
import { instructionsScreen } from "./screens.js";
import { Stage } from "./stage.js";
import { Work } from "./work.js";

/** `preview` is a reply of POST /v1/previews. It runs in `root` until `signal` aborts. */
export function showPreview(root, preview, signal) {
  const stage = new Stage(root, signal);
  const onclick = () => new Work(stage, pretendServer(preview), new Memory(), { signal });
  stage.show(instructionsScreen(preview, { label: "Start", onclick }));
}

function pretendServer(preview) {
  const { items, input, scale, quota } = preview;
  const briefing = { ...preview, answered: 0 };
  let hasAgreed = preview.consent ? null : true;
  const answers = new Map();
  const at = (index) => items[index % items.length];
  const taskNumbered = (number) => ({
    id: `${number}`,
    round: 1,
    attempt: 1,
    input,
    ...(scale ? { item: at(number) } : { left: at(2 * number), right: at(2 * number + 1) }),
  });
  const farewell = (reason) => ({ state: "quota", tasks: [], exit: { reason } });
  return {
    briefing: async () => briefing,
    async consent(agree) {
      hasAgreed = agree;
      return briefing;
    },
    async lease(count) {
      if (hasAgreed === null) return { state: "wait", reason: "consent", tasks: [], retry_after: 2 };
      if (!hasAgreed) return farewell("no_consent");
      const left = (quota ?? Infinity) - [...answers.values()].filter(isVote).length;
      const length = Math.min(count, left);
      const tasks = Array.from({ length }, (_, index) => taskNumbered(answers.size + index));
      return length ? { state: "work", tasks, retry_after: 0 } : farewell("completed");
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
