// The box that questions are typed in, with Send and Stop.

import { byId, fill, isComposing } from "./dom.js";
import { say } from "./language.js";

export class Composer {
  #box = byId("question");
  #longest = Infinity;
  #state = "ready";

  constructor({ onAsk, onStop }) {
    byId("composer").addEventListener("submit", (event) => {
      event.preventDefault();
      if (byId("send").disabled) return;
      const question = this.text;
      this.text = "";
      onAsk(question);
    });
    byId("stop").addEventListener("click", onStop);
    this.#box.addEventListener("input", () => this.#update());
    this.#box.addEventListener("keydown", (event) => {
      if (isComposing(event)) return;
      if (event.key === "Escape" && this.#state === "answering") onStop();
      if (event.key === "Enter" && !event.shiftKey) {
        event.preventDefault();
        byId("composer").requestSubmit();
      }
    });
    this.#update();
  }

  get text() {
    return this.#box.value.trim();
  }

  set text(text) {
    this.#box.value = text;
    this.#update();
  }

  set longest(characters) {
    this.#longest = characters;
    this.#update();
  }

  /** "offline", "ready" or "answering". One can type in any of them. */
  set state(state) {
    this.#state = state;
    this.#update();
  }

  /** A tablet's keyboard would cover the answer, so there the box waits to be tapped. */
  focus() {
    if (matchMedia("(pointer: fine)").matches) this.#box.focus();
  }

  insert(name) {
    const { selectionStart: start, selectionEnd: end, value } = this.#box;
    const space = /\S$/.test(value.slice(0, start)) ? " " : "";
    this.#box.setRangeText(`${space}${name} `, start, end, "end");
    this.#box.focus();
    this.#update();
  }

  #update() {
    const length = [...this.text].length;
    const tooLong = length > this.#longest;
    const answering = this.#state === "answering";
    if (document.activeElement === byId(answering ? "send" : "stop")) this.focus();
    byId("send").disabled = this.#state !== "ready" || length === 0 || tooLong;
    byId("send").hidden = answering;
    byId("stop").hidden = !answering;
    byId("composer-hint").classList.toggle("too-long", tooLong);
    const hint = tooLong ? say("composer.tooLong", { length, most: this.#longest }) : say("composer.hint");
    fill(byId("composer-hint"), hint);
    this.#box.style.height = "auto";
    if (this.#box.value) this.#box.style.height = `${this.#box.scrollHeight}px`;
  }
}
