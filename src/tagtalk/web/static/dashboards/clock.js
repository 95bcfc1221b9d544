// Times on the wall clock of the server's zone, which need not be the browser's. They are counted
// as if in UTC, and in microseconds, which a zoom into a waveform needs.

export function fromWall(text) {
  const [, day, hours = 0, minutes = 0, seconds = 0] = text.match(/^(\d{4}-\d\d-\d\d)(?:[ T](\d+)(?::(\d+)(?::([\d.]+))?)?)?/);
  return Date.parse(`${day}T00:00Z`) * 1000 + Math.round((hours * 3600 + minutes * 60 + Number(seconds)) * 1e6);
}

export function toWall(micros) {
  const seconds = Math.floor(micros / 1e6);
  const fraction = Math.round(micros - seconds * 1e6);
  return new Date(seconds * 1000).toISOString().slice(0, 19) + (fraction ? `.${String(fraction).padStart(6, "0")}` : "");
}

const GRAINS = [86_400e6, 3600e6, 60e6, 1e6, 1e3, 1];

/** A period for the server, widened by at most a fiftieth so that its ends are round. */
export function periodOf(start, end) {
  const grain = GRAINS.find((size) => size * 100 <= end - start) ?? 1;
  const from = Math.floor(start / grain) * grain;
  return `${toWall(from)}/${toWall(Math.max(Math.ceil(end / grain) * grain, from + 1))}`;
}
