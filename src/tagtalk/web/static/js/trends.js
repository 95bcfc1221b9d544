// A small trend beside each tag. Only those that come on the screen are fetched.

import { request } from "./api.js";
import { element, fill, svgElement, whenSeen } from "./dom.js";
import { wallClock } from "./formats.js";
import { words } from "./language.js";

const WIDTH = 52;
const HEIGHT = 16;
const GATHER_MS = 80;
const MOST_TAGS_A_REQUEST = 20;
const FRESH_MS = 60_000; // a live table changes at every look, and is not asked again that often

const known = new Map(); // table name → tag name → { trend, version, at }
let waiting = [];
let watches = [];
let fetching = false;

export function trendView(table, tag) {
  const view = element("span", { class: "trend", "aria-hidden": "true" });
  const last = known.get(table.name)?.get(tag);
  if (last) draw(view, last.trend);
  if (last && (last.version === versionOf(table) || Date.now() - last.at < FRESH_MS)) return view;
  const want = () => {
    waiting.push({ table, tag, view });
    if (!fetching) setTimeout(fetchWaiting, GATHER_MS);
    fetching = true;
  };
  watches.push(whenSeen(view, want));
  return view;
}

const versionOf = ({ rows, last }) => `${rows} ${last}`;

/** Call it before the views are thrown away. */
export function forgetTrends() {
  for (const cancel of watches) cancel();
  [watches, waiting] = [[], []];
}

/** One request at a time, so that browsing never crowds out a question. */
async function fetchWaiting() {
  while (waiting.length > 0) {
    const { table } = waiting[0];
    const batch = waiting.filter((one) => one.table === table).slice(0, MOST_TAGS_A_REQUEST);
    waiting = waiting.filter((one) => !batch.includes(one));
    const query = [["table", table.name], ...batch.map(({ tag }) => ["tag", tag])];
    const found = await request("GET", "/trends", { query }).catch(() => null);
    if (!found) continue; // the list works without them
    const trends = new Map(Object.entries(found));
    if (!known.has(table.name)) known.set(table.name, new Map());
    for (const { tag, view } of batch) {
      known.get(table.name).set(tag, { trend: trends.get(tag), version: versionOf(table), at: Date.now() });
      draw(view, trends.get(tag));
    }
  }
  fetching = false;
}

function draw(view, trend) {
  const values = trend?.means.filter((mean) => mean !== null) ?? [];
  if (values.length === 0) return;
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const isFlat = high - low <= 1e-9 * Math.abs(high); // a constant's means differ in the last digit
  const step = (mean, at, { length }) => {
    if (mean === null) return "";
    const x = 1 + ((WIDTH - 2) * at) / Math.max(length - 1, 1);
    const y = 1 + (HEIGHT - 2) * (isFlat ? 0.5 : (high - mean) / (high - low));
    const point = `${x.toFixed(1)} ${y.toFixed(1)}`;
    return (trend.means[at - 1] ?? null) === null ? `M${point}h0` : `L${point}`;
  };
  const line = svgElement("path", { d: trend.means.map(step).join("") });
  fill(view, svgElement("svg", { width: WIDTH, height: HEIGHT }, line));
  const period = { first: wallClock(trend.first), last: wallClock(trend.last) };
  view.onpointerenter = () => (view.title = words("tables.trend", period));
}
