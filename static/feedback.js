// Saying that an action failed, where it was pressed.

import { placeAt } from "./dom.js";

export const SIGNED_OUT = "You are signed out, so nothing was done. Sign in in another tab, then try again.";
const NO_ANSWER = "The dashboard did not answer, so this may not have been done. Try again.";

/** Why a reply is a failure: the words of our error page, if it is one. */
export function reasonOf(html) {
  const page = new DOMParser().parseFromString(html ?? "", "text/html");
  const parts = [...page.querySelectorAll("main > h1, main > h1 + p")];
  return parts.map(({ textContent }) => textContent).join(". ") || NO_ANSWER;
}

/** A script's request, which throws the reason in words unless its status is one of `expected`. */
export async function request(address, body, expected = [200]) {
  const headers = { "HX-Request": "true", "HX-Current-URL": location.href };
  body?.set("csrfmiddlewaretoken", csrfToken() ?? body.get("csrfmiddlewaretoken"));
  const signal = AbortSignal.timeout(20_000);
  const reply = await fetch(address, { method: body ? "POST" : "GET", body, headers, signal }).catch(() => null);
  if (reply?.headers.has("HX-Redirect")) throw new Error(SIGNED_OUT);
  if (!expected.includes(reply?.status)) throw new Error(reasonOf(await reply?.text()));
  return reply;
}

/** Signing in again, in any tab, changes the token that forms must carry. */
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];

const bubble = Object.assign(document.createElement("p"), { className: "bubble", role: "alert" });

export function sayAt(control, text) {
  bubble.textContent = text;
  document.querySelector("main").append(bubble);
  placeAt(bubble, control.getBoundingClientRect());
}

for (const type of ["pointerdown", "keydown"]) document.addEventListener(type, () => bubble.remove());
