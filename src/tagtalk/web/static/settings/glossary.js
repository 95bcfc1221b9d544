// Aliases, limits and shifts.

import { request } from "../js/api.js";
import { attempt, field, formDialog, iconButton } from "../js/controls.js";
import { afterTyping, element, fill, notice } from "../js/dom.js";
import { say, words } from "../js/language.js";
import { addButton, redraw, section, textInput } from "./parts.js";

const KNOWN_SHIFTS = ["night", "day", "morning", "evening", "business", "peak", "offpeak"];

const timeInput = (value) => element("input", { type: "time", value, required: true });
const numberInput = (value) => element("input", { type: "number", step: "any", value });

// For each kind: an entry as a form's values, its line in the list, and the form's inputs.
const KINDS = {
  aliases: {
    values: (name, tag) => ({ name, tag }),
    line: ({ name, tag }) => [name, tag],
    inputs: ({ name, tag }) => ({ name: nameInput(name), tag: tagInput(tag) }),
  },
  limits: {
    values: (tag, limits) => ({ tag, ...limits }),
    line: ({ tag, lower, upper }) => [tag, [limitText("lower", lower), limitText("upper", upper)]],
    inputs: ({ tag, lower, upper }) => ({ tag: tagInput(tag, Boolean(tag)), lower: numberInput(lower), upper: numberInput(upper) }),
  },
  shifts: {
    values: (key, [start, end]) => ({ name: shiftName(key), start: start.slice(0, 5), end: end.slice(0, 5) }),
    line: ({ name, start, end }) => [name, `${start} – ${end}`],
    inputs: ({ name, start, end }) => ({ name: nameInput(name), start: timeInput(start), end: timeInput(end) }),
  },
};

export async function showGlossary(place, user) {
  async function draw() {
    const glossary = await request("GET", "/settings/glossary");
    const part = (kind) => {
      const rows = Object.entries(glossary[kind]).map(([key, entry]) => row(kind, key, KINDS[kind].values(key, entry)));
      const add = user.is_admin && addButton(`glossary.${kind}.add`, () => edit(kind, {}));
      return section(`glossary.${kind}`, add, element("ul", { class: "list" }, rows));
    };
    fill(place, notice(say(user.is_admin ? "glossary.shared" : "glossary.byAdmin")), Object.keys(KINDS).map(part));
  }

  async function edit(kind, values) {
    const inputs = Object.entries(KINDS[kind].inputs(values));
    const valueOf = (input) => (input.type !== "number" ? input.value : input.value === "" ? null : input.valueAsNumber);
    const body = () => Object.fromEntries(inputs.map(([name, input]) => [name, valueOf(input)]));
    const onSubmit = () => request("PUT", `/settings/glossary/${kind}`, { body: body() });
    const fields = inputs.map(([name, input]) => field(say(name === "name" ? name : `glossary.${name}`), input));
    const isSaved = await formDialog({ title: say(`glossary.${kind}`), body: [...fields, element("datalist", { id: "tags" })], onSubmit });
    if (isSaved) await redraw(place, draw);
  }

  function row(kind, key, values) {
    const [name, detail] = KINDS[kind].line(values);
    async function remove() {
      await request("DELETE", `/settings/glossary/${kind}`, { query: { key } });
      await redraw(place, draw);
    }
    return element(
      "li",
      {},
      element("div", {}, element("strong", {}, name), element("small", {}, detail)),
      user.is_admin && iconButton("edit", "settings.edit", () => edit(kind, values), { name }),
      user.is_admin && iconButton("trash", "settings.remove", () => attempt(remove), { name }),
    );
  }

  await draw();
}

const nameInput = (name) => textInput({ value: name, required: true, maxlength: 60, readonly: Boolean(name) });
const limitText = (side, value) => value !== null && say(`glossary.${side}Is`, { value: String(value) });

/** In words that a question may use for it. */
function shiftName(key) {
  if (key.startsWith(":")) return key.slice(1);
  return KNOWN_SHIFTS.includes(key) ? words(`shift.${key}`) : words("shift.named", { name: key.toUpperCase() });
}

/** It suggests the tags that hold what has been typed, since there may be thousands. */
function tagInput(tag, readonly = false) {
  const input = textInput({ value: tag, required: true, list: "tags", readonly });
  async function suggest() {
    const { tables } = await request("GET", "/tables", { query: { search: input.value } }).catch(() => ({ tables: [] }));
    const names = new Set(tables.flatMap((table) => table.tags.map(({ name }) => name)));
    if (input.list) fill(input.list, [...names].map((name) => element("option", { value: name })));
  }
  input.addEventListener("focus", suggest);
  afterTyping(input, suggest);
  return input;
}
