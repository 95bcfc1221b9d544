// One question in the transcript: its steps as they happen, then how it ended.

import { answerParts } from "./answer.js";
import { announce, element, fill, icon } from "./dom.js";
import { labelled, say, words } from "./language.js";

const STEP_ICONS = { ok: "check", rejected: "warning", failed: "close", stopped: "stop" };

export class Turn {
  #steps = new Map();
  #list = element("ol", { class: "steps", ...labelled("answer.steps") });

  constructor(question) {
    this.question = question;
    const heading = element("h2", { class: "question" }, question);
    this.element = element("article", { class: "turn", "aria-busy": "true" }, heading, this.#list);
    this.#showSteps({ working: true });
  }

  step(step) {
    this.#steps.set(step.id, step);
    this.#showSteps({ working: true });
  }

  answer(event, ask) {
    this.end(...answerParts(event, ask));
  }

  /** The first part is what a screen reader says. */
  end(...parts) {
    for (const step of this.#steps.values()) {
      if (step.status === "running") step.status = "stopped";
    }
    this.#showSteps({ working: false });
    this.element.append(...parts);
    this.element.removeAttribute("aria-busy");
    announce(parts[0].textContent);
  }

  #showSteps({ working }) {
    const steps = [...this.#steps.values()];
    if (working && !steps.some((step) => step.status === "running")) {
      steps.push({ status: "running", title: say("answer.working") });
    }
    fill(this.#list, steps.map(stepView));
  }
}

function stepView({ status, title }) {
  const sign = status === "running" ? element("span", { class: "spinner" }) : icon(STEP_ICONS[status]);
  const spoken = element("span", { class: "unseen" }, words(`step.${status}`));
  return element("li", { class: status }, sign, title, spoken);
}
