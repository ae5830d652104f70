// Polls for one thing, and knows how old its last answer is.

const pollMilliseconds = 2000;
// A slow answer is still waited for, or a busy hub would never be shown.
const lateMilliseconds = 5000;
const timeoutMilliseconds = 30000;

const silence = "The dashboard's server does not answer. It may be suspended, or be waiting for the hub.";

export class Feed {
  // data is the last answer, and loadedAt its time. problem says why there is no newer one.
  data;
  loadedAt;
  problem;

  #changed;
  #load;
  #call;
  #timers = [];

  constructor(changed) {
    this.#changed = changed;
  }

  // load takes an AbortSignal. Without it, the polling stops.
  follow(load) {
    this.#load = load;
    this.poll();
  }

  forget() {
    this.data = undefined;
    this.loadedAt = undefined;
    this.problem = undefined;
  }

  async poll() {
    this.#stop();
    if (!this.#load || document.hidden) return;
    const call = new AbortController();
    this.#call = call;
    // A tab that was hidden, or a machine that slept, has not polled.
    const rested = Date.now() - this.loadedAt > pollMilliseconds + lateMilliseconds;
    if (rested && !this.problem) this.#doubt("The page has been in the background, and is loading again.");
    this.#after(lateMilliseconds, () => this.#doubt(silence));
    this.#after(timeoutMilliseconds, () => call.abort());
    let outcome;
    try {
      outcome = { data: await this.#load(call.signal), loadedAt: Date.now(), problem: undefined };
    } catch (error) {
      outcome = { problem: call.signal.aborted ? silence : error.message };
    }
    if (this.#call !== call) return;
    this.#stop();
    this.#after(pollMilliseconds, () => this.poll());
    Object.assign(this, outcome);
    this.#changed();
  }

  #doubt(problem) {
    this.problem = problem;
    this.#changed();
  }

  #after(milliseconds, act) {
    this.#timers.push(setTimeout(act, milliseconds));
  }

  #stop() {
    this.#timers.splice(0).forEach((timer) => clearTimeout(timer));
    this.#call?.abort();
    this.#call = undefined;
  }
}
