// The chat's WebSocket. It connects again by itself, to the same conversation.

import { API } from "./api.js";

const FIRST_RETRY_MS = 400;
const LONGEST_RETRY_MS = 4000;

export class ChatSocket {
  #onEvent;
  #socket;
  #listening;
  #retry;
  #retryMs = FIRST_RETRY_MS;
  #conversation = "";

  /** Besides the server's events, `onEvent` gets `{type: "lost"}`; `ready` gains `resumed`. */
  constructor(onEvent) {
    this.#onEvent = onEvent;
  }

  /** Begins a new conversation, leaving any earlier one. */
  start() {
    clearTimeout(this.#retry);
    this.#listening?.abort();
    this.#socket?.close();
    this.#conversation = "";
    this.#connect();
  }

  send(command) {
    this.#socket.send(JSON.stringify(command));
  }

  #connect() {
    const address = new URL(`${API}/chat?conversation=${this.#conversation}`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.#socket = new WebSocket(address);
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    this.#socket.addEventListener("message", ({ data }) => this.#receive(JSON.parse(data)), { signal });
    this.#socket.addEventListener("close", () => this.#reconnectSoon(), { signal });
  }

  #receive(event) {
    if (event.type === "ready") {
      event.resumed = event.conversation === this.#conversation;
      this.#conversation = event.conversation;
      this.#retryMs = FIRST_RETRY_MS;
    }
    this.#onEvent(event);
  }

  #reconnectSoon() {
    this.#onEvent({ type: "lost" });
    this.#retry = setTimeout(() => this.#connect(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
  }
}
