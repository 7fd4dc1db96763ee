// The message about the last action. It goes when the next action starts.
import { Unreachable } from "./api.js";
import { $ } from "./dom.js";

const NOTICE_MS = 6000;
let timer;

function show(problemText, noticeText) {
  clearTimeout(timer);
  $("problem").textContent = problemText;
  $("notice").textContent = noticeText;
}

const clearMessages = () => show("", "");
export const problem = (text) => show(text, "");

export function notice(text) {
  show("", text);
  timer = setTimeout(clearMessages, NOTICE_MS);
}

/** The action, with any failure shown. An absent server has a banner of its own. */
export const reported = (action) => async (...values) => {
  try {
    await action(...values);
  } catch (error) {
    if (!(error instanceof Unreachable)) problem(error.message);
  }
};

for (const action of ["pointerdown", "keydown", "input", "drop", "hashchange"]) {
  addEventListener(action, clearMessages, true);
}
