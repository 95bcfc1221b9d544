// Language, time zone, and the way to the account's page.

import { request } from "../js/api.js";
import { attempt, field, toast } from "../js/controls.js";
import { element, fill, icon, notice, problem } from "../js/dom.js";
import { language, onLanguage, say, setLanguage, words } from "../js/language.js";
import { outcomeBox, section, textInput, zoneList } from "./parts.js";

const PATH = "/settings/preferences";
const LANGUAGES = { en: "English", ko: "한국어" };

export async function showGeneral(place, user) {
  const saved = await request("GET", PATH);
  const account = user.name ? element("a", { class: "button", href: "/account" }, icon("user"), say("general.openAccount")) : notice(say("general.noAccounts"));
  fill(
    place,
    section("general.place", null, element("div", { class: "card stack" }, languagePicker(), zoneForm(saved))),
    section("general.account", null, element("div", { class: "row" }, account)),
  );
}

function languagePicker() {
  const options = Object.entries(LANGUAGES).map(([code, name]) => element("option", { value: code, lang: code, selected: code === language }, name));
  const select = element("select", {}, options);
  onLanguage((code) => (select.value = code));
  select.addEventListener("change", () =>
    attempt(async () => {
      await request("PATCH", PATH, { body: { language: select.value } });
      setLanguage(select.value);
      toast(words("settings.saved"));
    }),
  );
  return field(say("general.language"), select, say("general.languageHint"));
}

function zoneForm(saved) {
  const zone = textInput({ value: saved.zone, list: "zones" });
  const outcome = outcomeBox();
  function show({ zone: chosen, zone_in_use: inUse }) {
    zone.placeholder = inUse;
    fill(outcome, Boolean(chosen) && chosen !== inUse && notice(say("general.zoneFixed", { zone: inUse })));
  }
  async function onsubmit(event) {
    event.preventDefault();
    try {
      show(await request("PATCH", PATH, { body: { zone: zone.value } }));
      toast(words("settings.saved"));
    } catch (error) {
      fill(outcome, problem(error.message));
    }
  }
  show(saved);
  const save = element("div", { class: "row" }, element("button", {}, say("save")));
  return element("form", { class: "stack", onsubmit }, field(say("general.zone"), zone, say("general.zoneHint")), zoneList(), outcome, save);
}
