// A worker's tasks and answers, kept in step with the server. It knows nothing of the page.

import { Outbox, isVote } from "./outbox.js";
import { ServerError } from "./server.js";

/** The task on screen and two behind it: enough to hide the network, too few to hoard. */
const HAND_SIZE = 3;
const LONGEST_RETRY_MILLISECONDS = 5000;
const FINISHED = ["done", "quota"];
const RECORDED = ["accepted", "duplicate", "late"];

export class Shift {
  briefing = null;
  /** Leased tasks. The first is the one on screen. */
  hand = [];
  /** The latest `state`, `reason` and `exit` of the lease call. */
  state = null;
  reason = null;
  exit = null;
  /** On the last practice answer, until the worker has read it. */
  feedback = null;
  isOffline = false;
  /** A refusal that asking again would not change. */
  refusal = null;
  isUndoing = false;

  #server;
  #memory;
  #outbox;
  #changed;
  #acknowledged = 0;
  #isLeasing = true;
  #turns = Promise.resolve();
  #isSyncQueued = false;
  #timer;
  #failures = 0;
  #waits = 0;

  constructor(server, memory, changed) {
    this.#server = server;
    this.#memory = memory;
    this.#outbox = new Outbox(memory);
    this.#changed = changed;
  }

  get answered() {
    return this.#acknowledged + this.#outbox.answers.filter(isVote).length;
  }

  get unsent() {
    return this.#outbox.answers.length;
  }

  get canUndo() {
    const hasLeft = this.exit && (this.exit.code || this.exit.reason !== "completed");
    return Boolean(this.#memory.get("last")) && !this.isUndoing && !this.refusal && !hasLeft;
  }

  /** `verdict` is `{choice}` or `{rating}`, with any other fields of an answer. */
  answer(verdict) {
    const task = this.hand.shift();
    const answer = { task: task.id, attempt: task.attempt, practice: task.practice, ...verdict };
    this.#outbox.add(answer);
    if (!answer.failed && !task.practice) this.#memory.set("last", { ...answer, round: task.round });
    this.#report();
    this.sync();
  }

  /** Agrees to the consent text or declines it, or throws a ServerError. */
  async consent(agree) {
    await this.#inTurn(async () => {
      this.briefing = await this.#server.consent(agree);
      this.state = this.reason = this.exit = null;
    });
    this.#report();
    this.sync();
  }

  /** Puts the last answer's task back on screen, or throws a ServerError. */
  async undo() {
    const last = this.#memory.get("last");
    this.isUndoing = true;
    this.#report();
    try {
      await this.#inTurn(async () => {
        await this.#flush();
        const task = await this.#server.undo(last);
        this.#acknowledged -= isVote(last);
        this.#memory.remove("last");
        this.hand = [task, ...this.hand.filter(({ id }) => id !== task.id)];
        this.state = "work";
        this.exit = null;
      });
    } catch (error) {
      if (!error.isPassing) this.#memory.remove("last");
      throw error;
    } finally {
      this.isUndoing = false;
      this.#report();
    }
  }

  /** Sends what is unsent, then tops up the hand. It repeats by itself for as long as needed. */
  sync() {
    if (this.#isSyncQueued) return;
    this.#isSyncQueued = true;
    this.#inTurn(async () => {
      this.#isSyncQueued = false;
      clearTimeout(this.#timer);
      const delay = await this.#exchange().catch((error) => this.#afterFailure(error));
      if (delay != null) this.#timer = setTimeout(() => this.sync(), delay);
      this.#report();
    });
  }

  resume() {
    this.#isLeasing = true;
    this.sync();
  }

  /** Takes no more tasks, and keeps its leases for whoever carries on. */
  stop() {
    this.#isLeasing = false;
  }

  /** The page is out of sight: keeps only the task on screen. */
  rest() {
    this.stop();
    for (const task of this.hand.splice(1)) this.#inTurn(() => this.#handBack(task));
  }

  /** The page may be about to close, so this cannot wait for its turn. */
  leave() {
    this.stop();
    this.hand = [];
    if (this.unsent) this.#server.answer(this.#outbox.answers).catch(() => {});
    this.#handBack();
  }

  /** If this fails, the lease expires. */
  #handBack(task) {
    return this.#server.handBack(task).catch(() => {});
  }

  /** One exchange at a time, so that no reply is older than what was done since. */
  #inTurn(work) {
    const result = this.#turns.then(work);
    this.#turns = result.catch((error) => error instanceof ServerError || reportError(error));
    return result;
  }

  /** Returns the milliseconds until the next exchange, if one is needed. */
  async #exchange() {
    await this.#flush();
    if (!this.briefing) {
      this.briefing = await this.#server.briefing();
      this.#acknowledged = this.briefing.answered;
    }
    const leases = this.#isLeasing && (await this.#server.lease(HAND_SIZE));
    this.isOffline = false;
    this.#failures = 0;
    if (!leases || !this.#isLeasing) return null;
    this.#take(leases);
    if (this.hand.length || FINISHED.includes(this.state)) {
      this.#waits = 0;
      return null;
    }
    // A long wait is polled less often, and a crowd does not come back all at once.
    const atLeast = Math.min(2000, 100 * ++this.#waits);
    return Math.max(1000 * leases.retry_after, atLeast) * (1 + Math.random() / 4);
  }

  #afterFailure(error) {
    if (!(error instanceof ServerError)) throw error;
    if (!error.isPassing) {
      this.refusal = error;
      return null;
    }
    this.isOffline = true;
    return Math.min(LONGEST_RETRY_MILLISECONDS, 250 * 2 ** this.#failures++);
  }

  #flush() {
    return this.#outbox.flush(this.#server, (answer, { status, feedback }) => {
      if (feedback) this.feedback = feedback;
      this.#acknowledged += isVote(answer) && RECORDED.includes(status);
    });
  }

  #take({ state, reason, exit, tasks }) {
    Object.assign(this, { state, reason, exit });
    const round = tasks[0]?.round;
    const isRoundOver = state === "done" || reason === "between_rounds";
    if (isRoundOver || round > this.#memory.get("last")?.round) this.#memory.remove("last");
    if (isRoundOver || state === "quota" || reason === "paused" || round > this.hand[0]?.round) {
      this.hand = [];
    }
    const among = (list) => (task) => list.some(({ id }) => id === task.id);
    const fresh = tasks.filter((task) => !this.#outbox.has(task) && !among(this.hand)(task));
    // Live leases come before new ones, so a reply with new ones or none shows which have lapsed.
    // The task on screen stays even then: its answer counts unless someone else is quicker.
    if (fresh.length || !tasks.length) {
      this.hand = this.hand.filter((task, index) => index === 0 || among(tasks)(task));
    }
    const wasShown = (task) => task.id === this.#memory.get("shown");
    this.hand.push(...fresh.sort((a, b) => wasShown(b) - wasShown(a)));
  }

  #report() {
    if (this.hand.length) this.#memory.set("shown", this.hand[0].id);
    this.#changed();
  }
}
