// The server's HTTP routes. Every failure becomes an Error whose message can be shown.

import { words } from "./language.js";

export const API = "/api/v1";

export async function request(method, path, options) {
  const response = await send(method, path, options);
  return response.status === 204 ? null : response.json();
}

/** For a route that answers with one JSON event a line. */
export async function* requestEvents(method, path, options) {
  const response = await send(method, path, options);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await reader.read().catch(unreachable);
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** Resolves to the upload's id. This is XMLHttpRequest because fetch cannot tell its progress. */
export function uploadFile(file, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const transfer = new XMLHttpRequest();
    transfer.open("POST", `${API}/uploads?${new URLSearchParams({ name: file.name })}`);
    transfer.responseType = "json";
    transfer.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    transfer.onloadend = () => {
      if (transfer.status === 201) resolve(transfer.response.id);
      else reject(new Error(transfer.response?.detail ?? words("upload.failed")));
    };
    signal.addEventListener("abort", () => transfer.abort());
    transfer.send(file);
  });
}

async function send(method, path, { query = {}, body, signal } = {}) {
  const response = await fetch(`${API}${path}?${new URLSearchParams(query)}`, {
    method,
    signal,
    ...(body && { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } }),
  }).catch(unreachable);
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  throw new Error(refusal?.detail ?? words("error.server"));
}

function unreachable() {
  throw new Error(words("error.unreachable"));
}
