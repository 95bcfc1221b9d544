// The default model, the embedded one, and the providers.

import { request } from "../js/api.js";
import { attempt, field, iconButton, toast } from "../js/controls.js";
import { element, fill, icon, notice } from "../js/dom.js";
import { say, words } from "../js/language.js";
import { showLocalModel } from "../js/local-model.js";
import { badge, outcomeBox, redraw, section, testButton } from "./parts.js";
import { checkView, editProvider, providerName } from "./provider.js";

const SEEN = ["question", "names", "results", "manuals"];

export async function showModels(place, user) {
  const local = element("div", { id: "local-model", class: "card stack", "data-always": "true" });

  async function draw() {
    const [choices, providers] = await Promise.all([request("GET", "/models"), request("GET", "/settings/providers")]);
    const rows = providers.map((provider) => providerRow(provider, user, () => redraw(place, draw)));
    const embedded = user.is_admin ? local : notice(say(choices.automatic === "local" ? "local.ready" : "models.localByAdmin"));
    fill(
      place,
      section("models.default", null, defaultPicker(choices), choices.fixed && notice(say("models.fixed", { spec: choices.fixed }))),
      section("models.providers", null, element("ul", { class: "list" }, rows), privacy()),
      section("models.embedded", null, embedded),
    );
  }

  local.addEventListener("downloaded", () => attempt(draw)); // it can now be chosen
  await draw();
  if (user.is_admin && place.isConnected) await showLocalModel();
}

function defaultPicker({ models, choice }) {
  const option = (value, attributes, text) => element("option", { value, selected: value === (choice ?? ""), ...attributes }, text);
  const worded = (value, key) => option(value, { "data-text": key }, words(key));
  const named = ({ spec }) => {
    const [kind, ...name] = spec.split(":");
    return name.length ? option(spec, {}, `${name.join(":")} (${providerName(kind)})`) : worded(spec, `model.${spec}`);
  };
  const listed = !choice || models.some(({ spec }) => spec === choice) ? models : [...models, { spec: choice }];
  const select = element("select", {}, worded("", "models.automatic"), listed.map(named));
  const warning = element("div", { role: "status" });
  const warn = () => fill(warning, models.find(({ spec }) => spec === select.value)?.hosted ? notice(say("models.hosted")) : null);
  select.addEventListener("change", () =>
    attempt(async () => {
      await request("PUT", "/models/choice", { body: { spec: select.value || null } });
      warn();
      toast(words("settings.saved"));
    }),
  );
  warn();
  return element("div", { class: "card stack" }, field(say("models.choose"), select), warning);
}

function providerRow(provider, user, onChange) {
  const name = providerName(provider.kind);
  const outcome = outcomeBox();
  const test = async () => checkView(await request("POST", `/settings/providers/${provider.kind}/test`, { body: {} }));
  const edit = async () => (await editProvider(provider, user)) && onChange();
  const summary = [provider.address, provider.models.join(", ")].filter(Boolean).join(" · ");
  return element(
    "li",
    {},
    icon("model"),
    element("div", {}, element("strong", {}, say(`provider.${provider.kind}`)), element("small", {}, summary)),
    badge(...status(provider)),
    testButton(outcome, test, { name }),
    iconButton("edit", "settings.edit", edit, { name }),
    outcome,
  );
}

function status({ address, key, needs_key: needsKey, models }) {
  if (!address) return ["provider.noAddress", "plain"];
  if (key === "stale" && needsKey) return ["provider.staleKey", ""];
  if (key === "none" && needsKey) return ["provider.noKey", "plain"];
  if (!models.length) return ["provider.noModels", needsKey ? "" : "plain"];
  return [key === "environment" ? "provider.readyByEnvironment" : "provider.ready", "good"];
}

function privacy() {
  return element(
    "div",
    { class: "card stack privacy" },
    element("h3", { class: "row" }, icon("lock"), say("privacy.title")),
    element("ul", {}, SEEN.map((what) => element("li", {}, say(`privacy.${what}`)))),
    element("p", {}, say("privacy.never")),
  );
}
