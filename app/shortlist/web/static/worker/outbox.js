const PREFIX = "answer:";

export const isVote = (answer) => answer.choice !== "skip" && !answer.practice;

/** Answers that the server has not acknowledged. Each has its own key, so tabs cannot clash. */
export class Outbox {
  #memory;

  constructor(memory) {
    this.#memory = memory;
  }

  get answers() {
    const names = this.#memory.names().filter((name) => name.startsWith(PREFIX));
    return names.map((name) => this.#memory.get(name)).filter(Boolean);
  }

  add(answer) {
    this.#memory.set(PREFIX + answer.task, answer);
  }

  has(task) {
    return Boolean(this.#memory.get(PREFIX + task.id));
  }

  /** Sends them all, and calls `settled(answer, receipt)` as each leaves the outbox. */
  async flush(server, settled = () => {}) {
    const { answers } = this;
    if (answers.length) await this.#send(server, answers, settled);
  }

  async #send(server, answers, settled) {
    let results;
    try {
      ({ results } = await server.answer(answers));
    } catch (error) {
      if (error.status !== 422) throw error;
      if (answers.length > 1) {
        // One refused answer must not hold back the others.
        for (const answer of answers) await this.#send(server, [answer], settled);
        return;
      }
      results = [{ status: "refused" }];
    }
    answers.forEach((answer, index) => {
      this.#memory.remove(PREFIX + answer.task);
      settled(answer, results[index]);
    });
  }
}
