// How a file was read, with a control for each choice that the reader made.

import { byId, element, fill, grid, isComposing, notice } from "./dom.js";
import { ROLES, unitView, withLabels, ZONES } from "./formats.js";
import { words } from "./language.js";

const MOST_COLUMNS = 200;
const SEPARATORS = { ",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space" };
const DECIMALS = { ".": "point", ",": "comma" };
const DATE_ORDERS = { dmy: "dmy", mdy: "mdy", ymd: "ymd" };
const EXAMPLES = {
  zone: ZONES,
  encoding: ["utf-8", "utf-16", "cp949", "windows-1252", "shift_jis", "gb18030"],
  time_format: ["%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M", "epoch_s", "epoch_ms", "epoch_us", "epoch_ns", "excel"],
};
// These decide which columns there are, so roles chosen before them no longer apply.
const RESHAPING = ["sheet", "encoding", "separator", "header_row"];

export class PreviewForm {
  /** Only what the user corrected. The reader works out the rest each time. */
  options = {};
  #onChange;
  #settings = element("div", { class: "settings" });
  #reading = element("div", { class: "reading" });

  constructor(onChange) {
    this.#onChange = onChange;
  }

  show(preview, tableExists) {
    if (!this.#settings.isConnected) fill(byId("preview"), this.#settings, this.#reading);
    this.#showSettings(preview);

    const focused = this.#reading.contains(document.activeElement) && document.activeElement.id;
    const scrolled = this.#reading.querySelector(".grid")?.scrollLeft ?? 0;
    if (!tableExists) delete this.options.replace;
    fill(
      this.#reading,
      tableExists && this.#appendOrReplace(preview.options.table),
      preview.columns.length > 0 && this.#rows(preview),
      preview.columns.length > MOST_COLUMNS && notice(words("upload.firstColumns", { count: MOST_COLUMNS })),
      preview.notes.map(withLabels).map(notice),
    );
    this.#reading.querySelector(".grid")?.scrollTo(scrolled, 0);
    if (focused) byId(focused)?.focus();
  }

  #set(name, value) {
    if (value === "") delete this.options[name];
    else this.options[name] = value;
    if (RESHAPING.includes(name)) delete this.options.roles;
    this.#onChange();
  }

  /** The controls are made once, so that a preview arriving late never undoes what is being typed. */
  #showSettings({ options, sheets, settled_by: settledBy }) {
    if (this.#settings.childElementCount === 0) {
      const named = (choices) => Object.entries(choices).map(([value, key]) => [value, words(`choice.${key}`)]);
      fill(
        this.#settings,
        this.#input("table"),
        this.#input("zone"),
        sheets.length > 1 && this.#select("sheet", sheets.map((sheet) => [sheet, sheet])),
        this.#select("date_order", named(DATE_ORDERS)),
        this.#input("time_format"),
        this.#input("header_row", { type: "number", min: 0 }),
        sheets.length === 0 && [
          this.#input("encoding"),
          this.#select("separator", named(SEPARATORS)),
          this.#select("decimal", named(DECIMALS)),
        ],
      );
    }
    for (const control of this.#settings.querySelectorAll("[name]")) {
      showDetected(control, control.name in this.options ? null : options[control.name]);
      control.setAttribute("aria-invalid", control.name === settledBy);
    }
  }

  #input(name, attributes = {}) {
    const list = name in EXAMPLES && `examples-${name}`;
    const input = element("input", { name, list, autocomplete: "off", spellcheck: "false", ...attributes });
    input.addEventListener("change", () => this.#set(name, input.value.trim()));
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || isComposing(event)) return;
      event.preventDefault(); // Enter shows the effect of a correction; it does not import
      this.#set(name, input.value.trim());
    });
    const examples = list && element("datalist", { id: list }, EXAMPLES[name].map((value) => new Option(value)));
    return element("label", {}, words(`option.${name}`), input, examples);
  }

  #select(name, choices) {
    const options = [["", ""], ...choices].map(([value, text]) => new Option(text, value));
    const select = element("select", { name, onchange: () => this.#set(name, select.value) }, options);
    return element("label", {}, words(`option.${name}`), select);
  }

  #appendOrReplace(name) {
    const onchange = ({ target }) => (this.options.replace = target.checked);
    const box = element("input", { id: "replace", type: "checkbox", checked: this.options.replace, onchange });
    const choice = element("label", {}, box, words("option.replace"));
    return element("p", { class: "existing" }, words("upload.exists", { name }), choice);
  }

  #rows({ columns: all, cells, times, values, problem }) {
    const columns = all.slice(0, MOST_COLUMNS);
    const headings = columns.map((column, at) => this.#heading(column, at));
    // Until a problem is settled nothing has been read, which is not the same as being missing.
    const read = problem ? [] : values;
    const rows = cells.map((row, line) => [
      element("td", {}, times[line]?.replace("T", " ") ?? (problem ? "?" : missing())),
      ...columns.map(({ role }, at) => cellView(role, row[at] ?? "", read[line]?.[at])),
    ]);
    return grid([element("th", { scope: "col" }, words("upload.timeAsRead")), ...headings], rows);
  }

  #heading({ name, role, unit }, position) {
    const select = element(
      "select",
      {
        id: `role-${position}`,
        "aria-label": words("option.role", { name }),
        onchange: () => this.#set("roles", { ...this.options.roles, [name]: select.value }),
      },
      ROLES.map((value) => new Option(words(`role.${value}`), value, false, value === role)),
    );
    const kind = holdsNumbers(role) && "number";
    return element("th", { scope: "col", class: kind }, name, unitView({ name, unit }), select);
  }
}

const holdsNumbers = (role) => role === "tag" || role === "value";
const missing = () => element("span", { class: "missing" }, words("upload.missing"));

/** A number is shown as it was read, beside the file's spelling where that differs. */
function cellView(role, spelled, read) {
  if (!holdsNumbers(role)) return element("td", { class: role }, spelled);
  if (read === undefined) return element("td", { class: "number" }, spelled);
  const differs = spelled.trim() !== "" && spelled !== read && Number(spelled) !== read;
  return element("td", { class: "number" }, differs && element("small", {}, `${spelled} →`), read ?? missing());
}

/** What the reader worked out stands where the user's own choice would. */
function showDetected(control, value) {
  const isSelect = control instanceof HTMLSelectElement;
  const known = isSelect && [...control.options].find((option) => option.value === value)?.text;
  const text = value === null ? words("option.automatic") : known || String(value);
  if (isSelect) control.options[0].text = value === null ? text : words("option.detected", { value: text });
  else control.placeholder = text;
}
