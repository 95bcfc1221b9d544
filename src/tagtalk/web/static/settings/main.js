// The Settings page. Each part has a module, and an address such as /settings#databases.

import { byId, element, fill, problem } from "../js/dom.js";
import { say } from "../js/language.js";
import { startPage } from "../js/shell.js";
import { showDatabases } from "./databases.js";
import { showGeneral } from "./general.js";
import { showGlossary } from "./glossary.js";
import { showModels } from "./models.js";
import { showWebhooks } from "./webhooks.js";
import { en } from "./en.js";
import { ko } from "./ko.js";

const PARTS = { models: showModels, databases: showDatabases, glossary: showGlossary, webhook: showWebhooks, general: showGeneral };

const user = await startPage({ words: { en, ko }, title: "settings.title" });
fill(byId("parts"), Object.keys(PARTS).map((name) => element("a", { href: `#${name}` }, say(`settings.${name}`))));
addEventListener("hashchange", showPart);
showPart();

async function showPart() {
  document.querySelector("dialog[open]")?.close(); // the browser's Back may have left its part
  const name = Object.hasOwn(PARTS, location.hash.slice(1)) ? location.hash.slice(1) : "models";
  for (const link of byId("parts").children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  // Its own element, so that a slow part cannot draw over the next.
  const place = element("div", { class: "sections" });
  fill(byId("part"), place);
  await PARTS[name](place, user).catch((error) => fill(place, problem(error.message)));
}
