// One panel of the live page. It fetches its own data, so its failure is its own.

import { draw } from "../js/chart.js";
import { confirmDialog, copy, formDialog, moreButton, renameDialog } from "../js/controls.js";
import { element, fill, problem } from "../js/dom.js";
import { say } from "../js/language.js";
import { savePicture } from "../js/picture.js";
import { LONGEST_TITLE, send } from "./actions.js";
import { fromWall, periodOf } from "./clock.js";

const resized = new ResizeObserver((entries) => {
  for (const { target } of entries) if (target.layout && target.isConnected) Plotly.Plots.resize(target);
});

export class Panel {
  #body = element("div", { class: "panel-body" });
  #header = element("header");
  #queries = [];
  #zoom = null; // of a panel with its own dates, which zooms alone
  #shown = "";

  /** `view` has `board`, `setPeriod`, `edit(method, path, body)`, `move(id, to)` and `point(time)`. */
  constructor(view) {
    this.view = view;
    this.section = element("section", {}, this.#header, this.#body);
  }

  /** Takes its title and place from the dashboard's layout. */
  place(place) {
    const isSame = JSON.stringify(place) === JSON.stringify(this.about);
    this.about = place;
    if (isSame) return this.section;
    this.section.className = `panel ${place.kind}${place.wide ? " wide" : ""}`;
    Object.assign(this.section, { ariaLabel: place.title, id: `panel-${place.id}` });
    fill(
      this.#header,
      element("span", { class: "panel-number" }, place.number),
      element("h2", {}, breakable(place.title)),
      element("span", { class: "spinner" }),
      place.has_own_dates && element("span", { class: "badge plain" }, say("panel.ownDates")),
      moreButton(place.title, () => this.#items()),
    );
    if (this.view.board.is_own) this.#header.draggable = true;
    return this.section;
  }

  async load(signal) {
    const { board } = this.view;
    const query = this.#zoom ? { period: this.#zoom, zoomed: true } : { period: board.shown };
    this.section.ariaBusy = true;
    try {
      const drawn = await send("GET", `/${board.id}/panels/${this.about.id}`, { query, signal });
      if (!signal?.aborted) await this.#show(drawn);
    } catch (error) {
      if (signal?.aborted) return;
      this.release();
      fill(this.#body, problem(error?.message ?? say("chart.failed")));
    }
    if (!signal?.aborted) this.section.ariaBusy = false;
  }

  release() {
    this.#shown = "";
    for (const plot of this.#plots) {
      resized.unobserve(plot);
      Plotly.purge(plot);
    }
  }

  /** Marks the time that the pointer is on in another panel; null takes the mark away. */
  mark(time) {
    for (const old of this.#body.querySelectorAll(".crosshair")) old.remove();
    for (const plot of time === null ? [] : this.#plots.filter((one) => one.layout.meta.timed)) {
      const [start, end] = plot.layout.xaxis.range.map((x) => timeAt(plot, x));
      const area = plot.querySelector(".nsewdrag").getBoundingClientRect();
      const frame = plot.getBoundingClientRect();
      const left = area.left - frame.left + (area.width * (time - start)) / (end - start);
      const style = `left: ${left}px; top: ${area.top - frame.top}px; height: ${area.height}px`;
      if (start <= time && time <= end) plot.append(element("div", { class: "crosshair", style }));
    }
  }

  get #plots() {
    return [...this.#body.querySelectorAll(".js-plotly-plot")];
  }

  async #show({ html, figures, queries }) {
    this.#queries = queries;
    const content = JSON.stringify([html, figures]);
    if (content === this.#shown) return; // a refresh that brought nothing new
    const wasOpen = this.#body.querySelector("details")?.open;
    const hidden = this.#plots.flatMap((plot) => plot.data.filter((trace) => trace.visible === "legendonly"));
    this.release();
    this.#shown = content;
    this.#body.innerHTML = html; // the server has escaped every name in it
    if (wasOpen) this.#body.querySelector("details")?.toggleAttribute("open");
    for (const trace of figures.flatMap((figure) => figure.data)) {
      if (hidden.some(({ name }) => name === trace.name)) trace.visible = "legendonly";
    }
    await Promise.all([...this.#body.querySelectorAll(".plot")].map((plot, at) => this.#draw(plot, figures[at])));
  }

  async #draw(plot, figure) {
    const { timed } = figure.layout.meta;
    if (timed) figure.config.doubleClick = false; // it goes back to the dashboard's period instead
    await draw(plot, figure);
    if (!plot.layout) return;
    resized.observe(plot);
    if (!timed) return;
    plot.on("plotly_relayout", (change) => {
      if (!("xaxis.range[0]" in change || "xaxis.range[1]" in change)) return;
      this.#shown = "";
      this.#zoomTo(periodOf(...plot.layout.xaxis.range.map((x) => timeAt(plot, x))));
    });
    plot.on("plotly_doubleclick", () => this.#zoomTo(null));
    plot.on("plotly_hover", ({ points }) => this.view.point(timeAt(plot, points[0].x), this));
    plot.on("plotly_unhover", () => this.view.point(null, this));
  }

  #zoomTo(period) {
    if (!this.about.has_own_dates) return this.view.setPeriod(period);
    this.#zoom = period;
    this.load();
  }

  #items() {
    const { id, title, kind, wide, has_own_dates } = this.about;
    const { board, edit, move } = this.view;
    const change = (body) => edit("PATCH", `/panels/${id}`, body);
    const alike = board.panels.filter((one) => one.kind === kind);
    const at = alike.findIndex((one) => one.id === id);
    const remove = () =>
      confirmDialog({ title: say("panel.removeTitle"), text: title, confirm: say("panel.remove"), onSubmit: () => edit("DELETE", `/panels/${id}`) });
    const follow = async () => {
      this.#zoom = null;
      await change({ follows: true });
      await this.load();
    };
    const edits = [
      { icon: "edit", text: say("rename"), run: () => renameDialog({ name: title, longest: LONGEST_TITLE, onSubmit: (name) => change({ title: name }) }) },
      kind === "chart" && { icon: "expand", text: say(wide ? "panel.narrow" : "panel.wide"), run: () => change({ wide: !wide }) },
      at > 0 && { icon: "up", text: say("panel.earlier"), run: () => move(id, alike[at - 1].id) },
      alike[at + 1] && { icon: "down", text: say("panel.later"), run: () => move(id, alike[at + 1].id) },
      has_own_dates && { icon: "clock", text: say("panel.follow"), run: follow },
      { icon: "trash", danger: true, text: say("panel.remove"), run: remove },
    ];
    return [
      { icon: "image", text: say("panel.png"), run: () => this.#savePicture() },
      { icon: "code", text: say("panel.query"), run: () => this.#showQueries() },
      ...(board.is_own ? edits : []),
    ];
  }

  #savePicture() {
    const { dates, zone } = this.view.board;
    const shown = this.#body.querySelectorAll(".panel-caption, .panel-said, .tile-value, .tile-change, .tile-details > div");
    const lineOf = (node) => ({ text: node.textContent.trim(), ...(node.matches(".tile-value") && { size: 30, weight: 650 }) });
    return savePicture({
      title: this.about.title,
      lines: [{ text: this.about.has_own_dates ? zone : `${dates} · ${zone}` }, ...[...shown].map(lineOf)],
      figures: this.#plots.map(({ data, layout, clientHeight }) => ({ data, layout, height: clientHeight })),
      width: this.section.clientWidth,
    });
  }

  #showQueries() {
    const block = (text) => element("pre", { class: "panel-query" }, text);
    const body = element(
      "div",
      { tabindex: 0 },
      element("h3", {}, say("panel.request")),
      block(JSON.stringify(this.about.request)),
      element("h3", {}, say("panel.queries")),
      this.#queries.map(block),
    );
    formDialog({ title: this.about.title, body, confirm: say("copy"), onSubmit: () => copy(this.#queries.join(";\n\n")) });
  }
}

/** A long tag's name wraps after an underscore, and not inside a word. */
const breakable = (name) => name.split(/(?<=_)/).flatMap((part, at) => [at > 0 && element("wbr"), part]);

/** A waveform's axis counts seconds from an origin. Any other has dates. */
function timeAt(plot, x) {
  const { origin } = plot.layout.meta;
  return origin ? fromWall(origin) + Math.round(x * 1e6) : fromWall(x);
}
