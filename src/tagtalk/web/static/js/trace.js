// How an answer came about: who planned it, each step with its fixes and queries, and the guards.

import { codeBlock, newId } from "./controls.js";
import { element, fill, icon } from "./dom.js";
import { hasWords, labelled, say } from "./language.js";
import { modelName } from "./model-picker.js";

const STEP_ICONS = { ok: "check", rejected: "warning", failed: "close", stopped: "stop" };

export function stepView({ status, title }) {
  const sign = status === "running" ? element("span", { class: "spinner" }) : icon(STEP_ICONS[status]);
  const spoken = element("span", { class: "unseen" }, say(`step.${status}`));
  return element("span", { class: `step ${status}` }, sign, title, spoken);
}

/** A button, and the panel that it opens. */
export function traceViews(answer, model) {
  const panel = element("div", { id: newId(), class: "answer-trace", role: "group", hidden: true, ...labelled("trace.title") });
  const onclick = () => {
    panel.hidden = !panel.hidden;
    button.ariaExpanded = !panel.hidden;
    if (!panel.hidden) fill(panel, summary(answer, model), steps(answer), guards(answer)).scrollIntoView({ block: "nearest" });
  };
  const attributes = { class: "quiet", "aria-expanded": "false", "aria-controls": panel.id, onclick };
  const button = element("button", attributes, icon("steps"), say("trace.title"), " · ", seconds(answer));
  return [button, panel];
}

const seconds = (answer) => say("trace.seconds", { seconds: Math.max(0.01, Number(answer.seconds.toFixed(2))) });

function summary(answer, model) {
  const { input_tokens: input = 0, output_tokens: output = 0 } = answer.usage;
  const uncounted = answer.model_calls > 0 && input + output === 0;
  const fields = {
    planner: answer.planner === "provider" ? modelName(model) : say(`trace.planner.${answer.planner}`),
    mode: say(`trace.mode.${answer.mode}`),
    time: seconds(answer),
    calls: String(answer.model_calls),
    tokens: uncounted ? say("trace.uncounted") : say("trace.inOut", { input, output }),
    run: element("code", {}, answer.run),
  };
  const entry = ([name, value]) => element("div", {}, element("dt", {}, say(`trace.${name}`)), element("dd", {}, value));
  return element("dl", {}, Object.entries(fields).map(entry));
}

function steps(answer) {
  const item = (step) => {
    const fixes = step.fixes.map((fix) => element("p", { class: "fix" }, element("span", { class: "badge" }, say("trace.fix")), fix));
    return element("li", {}, stepView(step), fixes, [...new Set(step.queries)].map(codeBlock));
  };
  return section("answer.steps", answer.steps.map(item), "trace.noSteps");
}

function guards(answer) {
  const item = (name) => element("li", {}, element("code", {}, name), " ", hasWords(`guard.${name}`) && say(`guard.${name}`));
  return section("trace.guards", answer.guards.map(item), "trace.noGuards");
}

function section(title, items, none) {
  const body = items.length > 0 ? element("ol", {}, items) : element("p", { class: "muted" }, say(none));
  return element("div", {}, element("h3", {}, say(title)), body);
}
