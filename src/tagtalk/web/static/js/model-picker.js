// Which model the next question goes to.

import { request } from "./api.js";
import { withMenu } from "./controls.js";
import { byId, fill } from "./dom.js";
import { say } from "./language.js";

let usual = "none"; // what the server uses for a question that names no model
let chosen;

export const chosenModel = () => chosen;

export function modelName(spec) {
  const [provider, ...name] = spec.split(":");
  return ["none", "local"].includes(provider) ? say(`model.${provider}`) : name.join(":") || spec;
}

export function showDefaultModel(spec) {
  usual = spec;
  fill(byId("model-name"), modelName(chosen ?? usual));
}

export function startModelPicker() {
  withMenu(byId("model"), async () => {
    const { models } = await request("GET", "/models");
    const current = chosen ?? usual;
    const listed = models.some(({ spec }) => spec === current) ? models : [{ spec: current }, ...models];
    return [
      ...listed.map((model) => ({ text: modelName(model.spec), note: noteOn(model), checked: model.spec === current, run: () => choose(model.spec) })),
      { icon: "settings", text: say("model.settings"), run: () => location.assign("/settings") },
    ];
  });
}

function noteOn({ spec }) {
  const [provider] = spec.split(":");
  return say(["none", "local"].includes(provider) ? `model.${provider}.note` : "model.provider.note", { provider });
}

async function choose(spec) {
  chosen = spec;
  showDefaultModel(usual);
  await request("PUT", "/models/choice", { body: { spec } });
}
