// One question in the transcript: its steps as they happen, then how it ended.

import { answerParts } from "./answer.js";
import { copy, iconButton } from "./controls.js";
import { element, fill, icon, isComposing, notice, problem } from "./dom.js";
import { favouriteButton } from "./favourites.js";
import { labelled, say } from "./language.js";
import { stepView } from "./trace.js";

export class Turn {
  isRunning = true;
  spoken = ""; // what a screen reader says of the ending
  #question;
  #chat;
  #model;
  #steps = new Map();
  #list = element("ol", { class: "steps", ...labelled("answer.steps") });
  #asked;

  constructor(id, question, chat) {
    [this.id, this.#question, this.#chat] = [id, question, chat];
    const actions = [
      iconButton("copy", "question.copy", () => copy(question)),
      iconButton("edit", "question.edit", (event) => this.#edit(event.currentTarget)),
      favouriteButton(question),
    ];
    const heading = element("h2", { class: "question" }, question);
    this.#asked = element("div", { class: "asked" }, heading, element("div", { class: "question-actions" }, actions));
    this.element = element("article", { class: "turn", "aria-busy": "true" }, this.#asked, this.#list);
    this.#showSteps();
  }

  apply(event) {
    if (!this.isRunning) return;
    switch (event.type) {
      case "accepted":
        this.#model = event.model;
        break;
      case "step":
        this.#steps.set(event.step.id, event.step);
        this.#showSteps();
        break;
      case "answer": {
        const path = `/conversations/${this.#chat.conversation}/turns/${this.id}`;
        const again = event.answer.outcome === "failed" && this.#againButton();
        this.#steps.clear(); // they are in its trace
        this.#end(...answerParts(event, { ask: this.#chat.ask, path, model: this.#model, again }));
        break;
      }
      case "stopped":
        this.#end(notice(say("chat.stopped")), this.#againButton());
        break;
      case "interrupted":
        this.#end(problem(say("chat.interrupted")), this.#againButton());
        break;
      case "error":
        this.#end(problem(event.message), this.#againButton());
        break;
    }
  }

  #end(...parts) {
    this.isRunning = false;
    for (const step of this.#steps.values()) {
      if (step.status === "running") step.status = "stopped";
    }
    this.#showSteps();
    this.spoken = parts[0].textContent;
    this.element.append(...parts);
    this.element.removeAttribute("aria-busy");
  }

  /** The last question is asked in its own place. An earlier one must not cost those after it. */
  #againButton() {
    const onclick = () => this.#chat.ask(this.#question, this.#later ? undefined : this.id);
    return element("button", { class: "again", onclick }, icon("refresh"), say("chat.again"));
  }

  get #later() {
    return this.#chat.transcript.after(this).length;
  }

  #showSteps() {
    const steps = [...this.#steps.values()];
    if (this.isRunning && !steps.some((step) => step.status === "running")) {
      steps.push({ status: "running", title: say("answer.working") });
    }
    fill(this.#list, steps.map((step) => element("li", {}, stepView(step))));
  }

  #edit(button) {
    const box = element("textarea", { required: true, rows: 2, ...labelled("question.edit") }, this.#question);
    const close = () => {
      form.replaceWith(this.#asked);
      button.focus();
    };
    const onsubmit = (event) => {
      event.preventDefault();
      if (!box.value.trim() || !this.#chat.ask(box.value.trim(), this.id)) return;
      form.replaceWith(this.#asked);
    };
    box.addEventListener("keydown", (event) => {
      if (isComposing(event)) return;
      if (event.key === "Escape") close();
      if (event.key === "Enter" && !event.shiftKey) onsubmit(event);
    });
    const count = this.#later;
    const heading = element("h2", { class: "unseen" }, say("question.edit"));
    const foot = [
      element("small", {}, count > 0 && say("question.replaces", { count })),
      element("button", { type: "button", onclick: close }, say("cancel")),
      element("button", { class: "primary" }, say("question.resend")),
    ];
    const form = element("form", { class: "editing", onsubmit }, heading, box, element("div", { class: "row" }, foot));
    this.#asked.replaceWith(form);
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
  }
}
