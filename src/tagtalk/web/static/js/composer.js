// The box that questions are typed in, with Send and Stop.

import { byId, fill } from "./dom.js";
import { say } from "./language.js";

const IME_KEY_CODE = 229;

export class Composer {
  #box = byId("question");
  #longest = Infinity;
  #state = "offline";

  constructor({ onAsk, onStop }) {
    byId("composer").addEventListener("submit", (event) => {
      event.preventDefault();
      if (byId("send").disabled) return;
      onAsk(this.#box.value.trim());
      this.#box.value = "";
      this.#update();
    });
    byId("stop").addEventListener("click", onStop);
    this.#box.addEventListener("input", () => this.#update());
    this.#box.addEventListener("keydown", (event) => {
      // Enter first finishes a Korean syllable. Safari has ended the composition by now, and
      // shows only by the key code that the press belonged to it.
      if (event.isComposing || event.keyCode === IME_KEY_CODE) return;
      if (event.key === "Escape" && this.#state === "answering") onStop();
      if (event.key === "Enter" && !event.shiftKey) {
        event.preventDefault();
        byId("composer").requestSubmit();
      }
    });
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
    const length = [...this.#box.value.trim()].length;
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
