// Every screen but the task's.

import { element } from "./dom.js";
import { scaleKind } from "./scale.js";

const CARRIES_ON = "Keep this page open, and it will carry on by itself.";

/** By name, which for a wait is the server's `reason`: the mark, the heading and the text. */
const MESSAGES = {
  loading: ["busy", "One moment", "Getting your next task."],
  wait: ["busy", "Waiting for more tasks", CARRIES_ON],
  between_rounds: ["busy", "The next round is on its way", `This round is complete. ${CARRIES_ON}`],
  leased_out: [
    "busy",
    "Others are finishing this round",
    `Its last tasks are with other people. ${CARRIES_ON}`,
  ],
  nothing_new: [
    "busy",
    "You have seen all of this round",
    `Other people have to answer the rest. ${CARRIES_ON}`,
  ],
  paused: ["busy", "This job is paused", `The organiser has paused it. ${CARRIES_ON}`],
  offline: [
    "busy",
    "Waiting for a connection",
    `Your answers are kept on this device until they are sent. ${CARRIES_ON}`,
  ],
  quota: ["good", "Your share is done", "Thank you. Your answers are saved."],
  done: ["good", "This job is finished", "Thank you. Your answers are saved."],
  finished: ["good", "This job is finished", "It needs no more answers. Thank you for coming."],
  elsewhere: ["warn", "Open in another tab", "You are working on this job in another tab."],
  unloadable: [
    "warn",
    "The files are not loading",
    "Check your connection, or try another browser. Your answers so far are kept.",
  ],
  gone: ["warn", "This job is no longer here", "The organiser has removed it, or your place in it."],
  refused: ["warn", "You cannot go on with this job", ""],
  unknown_link: [
    "warn",
    "This link does not work",
    "It may be mistyped, or have been replaced. Ask the organiser for the current one.",
  ],
};

/** `action` is `{label, onclick}`. `text` replaces the usual one. */
export function messageScreen(name, { action, text } = {}) {
  const [mark, heading, usualText] = MESSAGES[name] ?? MESSAGES.wait;
  return element(
    "section",
    { class: "screen message card stack", "data-screen": name },
    element("div", { class: `screen-mark ${mark}`, "aria-hidden": "true" }),
    element("h1", { tabindex: -1 }, heading),
    element("p", { class: "muted" }, text ?? usualText),
    action && actionButton(action, "primary"),
  );
}

export function instructionsScreen(job, action) {
  return element(
    "section",
    { class: "screen card stack", "data-screen": "instructions" },
    element("h1", { tabindex: -1, dir: "auto" }, job.title),
    job.instructions && element("p", { class: "plain", dir: "auto" }, job.instructions),
    element("p", { class: "screen-question plain", dir: "auto" }, job.question),
    element("ul", { class: "screen-how" }, ...howToAnswer(job)),
    actionButton(action, "primary large"),
  );
}

function actionButton({ label, onclick }, style) {
  return element("button", { type: "button", class: style, onclick }, label);
}

function howToAnswer({ scale, ties, skips, quota }) {
  const [task, keys] = scale ? howToRate(scale) : HOW_TO_COMPARE;
  const point = (text, style) => text && element("li", { class: style }, text);
  return [
    point(task),
    point(keys, "for-keyboards"),
    point(ties && !scale && "If neither is better, choose “About the same”."),
    point(skips && "Skip any that you cannot judge."),
    point(quota && `You will be asked for up to ${quota.toLocaleString("en")}.`),
    point("Each answer is saved as you go, and you can undo the last one."),
  ];
}

const HOW_TO_COMPARE = [
  "You will see two options at a time. Choose one.",
  "The left and right arrow keys choose too.",
];

function howToRate(scale) {
  const rate = `You will see one item at a time. Rate it from ${scale[0]} to ${scale[1]}.`;
  return {
    "yes-no": ["You will see one item at a time. Answer yes or no.", "The Y and N keys work too."],
    buttons: [rate, "The number keys work too, as do the arrow keys and Enter."],
    slider: [rate, "The arrow keys and Enter work too."],
  }[scaleKind(scale)];
}
