// Which model the next question goes to. Each question names it, so it is always the one shown.

import { request } from "./api.js";
import { withMenu } from "./controls.js";
import { byId, fill } from "./dom.js";
import { say } from "./language.js";

const PROVIDERS = { anthropic: "Anthropic", openai: "OpenAI", gemini: "Google", ollama: "Ollama" };

let usual = "none"; // the server's --model, or else the user's saved choice
export let overriding; // chosen in this tab, against a --model

export const currentModel = () => overriding ?? usual;

export function modelName(spec) {
  const [provider, ...name] = spec.split(":");
  return ["none", "local"].includes(provider) ? say(`model.${provider}`) : name.join(":") || spec;
}

export function showDefaultModel(spec) {
  usual = spec;
  fill(byId("model-name"), modelName(currentModel()));
}

export function overrideModel(spec) {
  overriding = spec;
  showDefaultModel(usual);
}

export function startModelPicker() {
  withMenu(byId("model"), async () => {
    const { models, fixed } = await request("GET", "/models");
    const unlisted = [...new Set([usual, currentModel()])].filter((spec) => !models.some((one) => one.spec === spec));
    const item = ({ spec, hosted = true }) => ({
      text: modelName(spec),
      note: noteOn(spec.split(":")[0], hosted),
      checked: spec === currentModel(),
      run: () => (fixed ? overrideModel(spec) : choose(spec)),
    });
    return [
      ...[...models, ...unlisted.map((spec) => ({ spec }))].map(item),
      { icon: "settings", text: say("model.settings"), run: () => location.assign("/settings#models") },
    ];
  });
}

function noteOn(provider, hosted) {
  if (["none", "local"].includes(provider)) return say(`model.${provider}.note`);
  return say(hosted ? "model.hosted.note" : "model.own.note", { provider: PROVIDERS[provider] ?? provider });
}

async function choose(spec) {
  await request("PUT", "/models/choice", { body: { spec } });
  usual = spec;
  overrideModel(undefined);
}
