// The open conversation: sends questions, and keeps the transcript in step with the server.

import { request } from "./api.js";
import { Composer } from "./composer.js";
import { showSocket } from "./connection.js";
import { attempt, toast } from "./controls.js";
import { byId } from "./dom.js";
import { words } from "./language.js";
import { currentModel, showDefaultModel } from "./model-picker.js";
import { ChatSocket } from "./socket.js";
import { Transcript } from "./transcript.js";

const SILENCE_MS = 20_000;

export const addressOf = (conversation) => (conversation ? `/?chat=${encodeURIComponent(conversation)}` : "/");

export class Chat {
  conversation = "";
  title = null; // null until the conversation is stored
  unsent = null; // an `ask` that the server has not acknowledged; it is sent after each connection
  composer = new Composer({ onAsk: (question) => this.ask(question), onStop: () => this.#stop() });
  transcript = new Transcript(this);
  #socket = new ChatSocket((event) => this.#receive(event));
  #state = "connecting"; // then "loading", "live" or "lost"
  #held = []; // events that came while the transcript was loading
  #loading;
  #silence;
  #handlers;

  /** `onChange` is called when the list of conversations may have changed. */
  constructor({ onConnected, onChange, onAnswer }) {
    this.#handlers = { onConnected, onChange, onAnswer };
    byId("earlier").addEventListener("click", () => attempt(() => this.#showEarlier()));
  }

  /** With no id, a new one. `turn` is one to scroll to. */
  open(conversation = "", { turn, unsent = null } = {}) {
    this.#loading?.abort();
    if (this.#state !== "live" && this.unsent) this.#takeBack();
    Object.assign(this, { conversation, unsent, title: null });
    this.#state = "connecting";
    this.transcript.reset({ isLoading: Boolean(conversation), wanted: turn });
    this.#socket.open(conversation);
    this.#update();
    this.#handlers.onChange();
    this.composer.focus();
  }

  get isBusy() {
    return Boolean(this.unsent) || this.transcript.isAnswering;
  }

  /** Whether it was taken. `replaces` is a turn that goes, with all after it. */
  ask = (question, replaces) => {
    if (this.#state === "lost" || this.isBusy) {
      if (replaces) toast(words(this.isBusy ? "chat.busy" : "error.unreachable"), { isProblem: true });
      else this.composer.insert(question); // a clicked question waits in the box until it can be sent
      return false;
    }
    const turn = [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("-");
    this.unsent = { type: "ask", question, turn, replaces };
    if (!replaces) this.transcript.expect(turn, question);
    this.#send();
    this.#update();
    this.composer.focus();
    return true;
  };

  #send() {
    if (this.#state !== "live" || !this.unsent) return;
    history.replaceState(null, "", addressOf(this.conversation));
    this.#socket.send({ ...this.unsent, model: currentModel() });
  }

  #stop() {
    if (this.#state !== "live" && this.unsent) this.#takeBack();
    this.#socket.send({ type: "stop" });
    this.#update();
  }

  #takeBack() {
    const { turn, question } = this.unsent;
    this.unsent = null;
    this.transcript.remove(turn);
    this.composer.text = [question, this.composer.text].filter(Boolean).join("\n");
  }

  #receive(event) {
    if (event.type === "ready") this.#connected(event);
    else if (event.type === "lost") this.#lost();
    else if (this.#state === "loading") this.#held.push(event);
    else if (event.type === "changed") this.#load();
    else if (event.type === "refused" || !event.turn) this.#refused(event);
    else this.#follow(event);
    this.#update();
  }

  #connected({ conversation, model }) {
    const isKnown = conversation === this.conversation;
    this.conversation = conversation;
    showSocket(true);
    showDefaultModel(model);
    if (isKnown) this.#load();
    else this.#goLive(null);
    this.#handlers.onConnected();
  }

  #lost() {
    this.#loading?.abort();
    this.#state = "lost";
    showSocket(false);
  }

  /** The socket is already listening, so nothing can fall between this and its events. */
  async #load() {
    this.#loading?.abort();
    const { signal } = (this.#loading = new AbortController());
    [this.#state, this.#held] = ["loading", []];
    try {
      this.#goLive(await request("GET", `/conversations/${this.conversation}`, { signal }));
    } catch (error) {
      if (signal.aborted) return;
      if (error.status === 404) return this.#goLive(null);
      toast(error.message, { isProblem: true });
      this.#socket.drop();
    }
  }

  #goLive(stored) {
    this.title = stored?.title ?? null;
    if (!stored && location.search.includes("chat=") && !this.unsent) toast(words("chat.gone"), { isProblem: true });
    if (!stored) history.replaceState(null, "", addressOf(""));
    this.transcript.match(stored?.events ?? [], stored?.earlier, this.unsent?.turn);
    if (stored?.events.some(({ turn }) => turn === this.unsent?.turn)) this.unsent = null;
    if (this.unsent && !this.unsent.replaces) this.transcript.expect(this.unsent.turn, this.unsent.question);
    this.#state = "live";
    for (const event of this.#held.splice(0)) this.#receive(event);
    this.#send();
    this.#update();
    this.#handlers.onChange();
    if (this.transcript.isSeeking) attempt(() => this.#showEarlier());
  }

  #follow(event) {
    if (event.turn === this.unsent?.turn) this.unsent = null;
    this.transcript.apply(event);
    if (event.type === "answer") this.#handlers.onAnswer();
    if (event.type !== "accepted") return;
    this.title ||= event.question;
    this.#handlers.onChange();
  }

  #refused({ turn, message }) {
    if (turn && turn === this.unsent?.turn) this.#takeBack();
    if (this.title === null) history.replaceState(null, "", addressOf(""));
    toast(message, { isProblem: true });
  }

  async #showEarlier() {
    const { conversation, transcript } = this;
    do {
      const before = transcript.earlier;
      const stored = await request("GET", `/conversations/${conversation}`, { query: { before } });
      if (conversation !== this.conversation || before !== transcript.earlier) return;
      transcript.prepend(stored.events, stored.earlier);
    } while (transcript.isSeeking);
  }

  #update() {
    const whenConnected = this.isBusy ? "answering" : "ready";
    this.composer.state = this.#state === "lost" ? "offline" : whenConnected;
    // On a network that has gone quiet a socket still looks open. Connecting again costs nothing.
    clearTimeout(this.#silence);
    if (this.isBusy && this.#state === "live") this.#silence = setTimeout(() => this.#socket.open(this.conversation), SILENCE_MS);
  }
}
