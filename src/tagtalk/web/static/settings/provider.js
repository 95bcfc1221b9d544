// The dialog in which one provider is set up.

import { request } from "../js/api.js";
import { field, formDialog } from "../js/controls.js";
import { element, fill, notice, problem } from "../js/dom.js";
import { labelled, say, words } from "../js/language.js";
import { good, outcomeBox, secretInput, testButton, textInput } from "./parts.js";

const KINDS = ["anthropic", "openai", "gemini", "ollama", "openai-compatible"];

export const providerName = (kind) => (KINDS.includes(kind) ? words(`provider.${kind}`) : kind);

export function checkView({ state, models, missing }) {
  if (state !== "ok") return problem(say(`check.${state}`));
  const lacking = missing.length > 0 && problem(say("check.missing", { names: missing.join(", ") }));
  return [good(say("check.ok", { count: models.length })), lacking];
}

/** Resolves to whether it was saved. */
export function editProvider(provider, user) {
  const path = `/settings/providers/${provider.kind}`;
  const example = provider.usual_address || "http://host:8000/v1";
  const address = textInput({ value: provider.address, placeholder: example, readonly: !user.is_admin, inputmode: "url" });
  const key = secretInput({ placeholder: provider.key === "saved" && "••••••••", autofocus: provider.needs_key });
  const forget = element("input", { type: "checkbox" });
  const typed = textInput();
  const boxes = element("div", { class: "picks", role: "group", ...labelled("provider.models") });
  const [outcome, moved] = [outcomeBox(), outcomeBox()];

  const ticked = () => [...boxes.querySelectorAll(":checked")].map((box) => box.value);
  function offer(chosen, others) {
    const box = (name) => element("input", { type: "checkbox", value: name, checked: chosen.includes(name) });
    fill(boxes, [...new Set([...chosen, ...others])].map((name) => element("label", { class: "check" }, box(name), name)));
  }

  async function fetchModels() {
    const check = await request("POST", `${path}/test`, { body: { address: address.value, key: key.value || null } });
    if (check.state === "ok") offer(ticked(), check.models);
    return checkView(check);
  }

  function save() {
    const models = [...ticked(), ...typed.value.split(/[\s,]+/)];
    return request("PATCH", path, { body: { address: address.value, key: key.value || (forget.checked ? "" : null), models } });
  }

  address.addEventListener("input", () => {
    const hasKey = ["saved", "environment"].includes(provider.key);
    fill(moved, hasKey && address.value !== provider.address && notice(say("provider.moved")));
  });
  offer(provider.models, []);
  const keyHint = provider.key === "none" && !provider.needs_key ? "optional" : provider.key;
  return formDialog({
    title: say(`provider.${provider.kind}`),
    onSubmit: save,
    body: [
      field(say("provider.address"), address, say(user.is_admin ? "provider.addressHint" : "provider.addressByAdmin")),
      moved,
      field(say("provider.key"), key, say(`provider.key.${keyHint}`, { variable: provider.key_variable })),
      ["saved", "stale"].includes(provider.key) && element("label", { class: "check" }, forget, say("provider.forget")),
      element("div", { class: "row" }, testButton(outcome, fetchModels, { key: "provider.fetch" })),
      outcome,
      boxes,
      field(say("provider.typed"), typed, say("provider.typedHint")),
    ],
  });
}
