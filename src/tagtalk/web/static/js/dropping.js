// The ways in for a file: dropped anywhere on the page, or chosen with a button.

import { byId } from "./dom.js";

export function acceptFiles(onFiles) {
  const chooser = byId("file");
  for (const id of ["add-data", "drop-hint"]) byId(id).addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    onFiles([...chooser.files]);
    chooser.value = ""; // so that the same file can be chosen again
  });

  let depth = 0; // a drag enters and leaves every element that it crosses
  const onDrag = (type, change) =>
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      change(event);
      byId("drop-cover").hidden = depth <= 0;
    });
  onDrag("dragenter", () => depth++);
  onDrag("dragover", () => (depth = Math.max(depth, 1)));
  onDrag("dragleave", () => depth--);
  onDrag("drop", (event) => {
    depth = 0;
    onFiles([...event.dataTransfer.files]);
  });
}
