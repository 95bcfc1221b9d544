// The chat's WebSocket. It connects again by itself, to the same conversation.

import { API, goToLogin, request } from "./api.js";
import { language, onLanguage } from "./language.js";

const FIRST_RETRY_MS = 400;
const LONGEST_RETRY_MS = 4000;
const LOGIN_ENDED = 4401;

export class ChatSocket {
  #onEvent;
  #socket;
  #listening;
  #retry;
  #retryMs = FIRST_RETRY_MS;
  #conversation = "";

  /** Besides the server's events, `onEvent` gets `{type: "lost"}`. */
  constructor(onEvent) {
    this.#onEvent = onEvent;
    // After a sleep or a change of network, a dead socket may look open for minutes.
    addEventListener("online", () => this.open(this.#conversation));
    addEventListener("pageshow", ({ persisted }) => persisted && this.open(this.#conversation));
    onLanguage(() => this.#socket && this.open(this.#conversation)); // the server words its refusals in it
  }

  /** Leaves any earlier conversation. With no id, a new one begins. */
  open(conversation) {
    clearTimeout(this.#retry);
    this.#listening?.abort();
    this.#socket?.close();
    this.#conversation = conversation;
    const address = new URL(`${API}/chat?${new URLSearchParams({ protocol: 2, conversation, language })}`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.#socket = new WebSocket(address);
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    this.#socket.addEventListener("message", ({ data }) => this.#receive(JSON.parse(data)), { signal });
    this.#socket.addEventListener("close", ({ code }) => this.#reconnectSoon(code), { signal });
  }

  send(command) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(command));
  }

  /** Starts over after a pause, as if the connection had been lost. */
  drop() {
    this.#socket.close();
  }

  #receive(event) {
    if (event.type === "ready") {
      this.#conversation = event.conversation;
      this.#retryMs = FIRST_RETRY_MS;
    }
    this.#onEvent(event);
  }

  #reconnectSoon(code) {
    if (code === LOGIN_ENDED) return goToLogin();
    // A browser does not say why a socket was refused. A request shows if the login has ended.
    request("GET", "/workspace").catch(() => {});
    this.#onEvent({ type: "lost" });
    this.#retry = setTimeout(() => this.open(this.#conversation), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
  }
}
