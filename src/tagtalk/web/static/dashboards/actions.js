// What can be done to a whole dashboard, from the list and from its own page.

import { download, request } from "../js/api.js";
import { confirmDialog, renameDialog, toast } from "../js/controls.js";
import { say, words } from "../js/language.js";

export const LONGEST_TITLE = 120;

export const send = (method, path, options) => request(method, `/dashboards${path}`, options);

/** A menu's items. `period` is the one to export, if not the saved one. */
export function dashboardItems(board, { period, onChange, onDelete }) {
  const change = async (body) => {
    await send("PATCH", `/${board.id}`, { body });
    await onChange();
  };
  const rename = () => renameDialog({ name: board.title, longest: LONGEST_TITLE, onSubmit: (title) => change({ title }) });
  const exportFile = () => {
    toast(words("boards.exporting"));
    return download(`/dashboards/${board.id}/export`, period && { period });
  };
  const remove = () =>
    confirmDialog({
      title: say("boards.delete"),
      text: say("boards.deleteText", { title: board.title }),
      onSubmit: () => send("DELETE", `/${board.id}`).then(onDelete),
    });
  const canShare = board.is_own && board.owner; // with no accounts there is nobody to share with
  return [
    { icon: "download", text: say("boards.export"), run: exportFile },
    board.is_own && { icon: "edit", text: say("rename"), run: rename },
    canShare && {
      icon: "share",
      text: say(board.shared ? "boards.unshare" : "boards.share"),
      note: !board.shared && say("boards.shareNote"),
      run: () => change({ shared: !board.shared }),
    },
    board.is_own && { icon: "trash", danger: true, text: say("delete"), run: remove },
  ];
}

export function sharingWords(board) {
  if (!board.is_own) return words("boards.sharedBy", { owner: board.owner });
  return board.shared && words("boards.shared");
}
