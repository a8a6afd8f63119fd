// The passage behind the selected value, and keys that step through the values that need review.
import { selectValue } from "./selection.js";

const selected = () => document.querySelector("#inspector:not([hidden]) header") && document.querySelector(".value[data-lit]");

function showEvidence(value) {
  const panel = Object.assign(document.createElement("div"), { id: "evidence" });
  document.getElementById("inspector").append(panel);
  const address = `${document.getElementById("values").dataset.panel}?${new URLSearchParams({ key: value.dataset.key })}`;
  htmx.ajax("GET", address, { source: panel, target: panel, swap: "outerHTML" });
}

function step(direction) {
  const values = [...document.querySelectorAll(".value[id]")];
  if (direction < 0) values.reverse();
  const from = values.indexOf(selected()) + 1;
  const next = [...values.slice(from), ...values.slice(0, from)].find((value) => "open" in value.dataset);
  if (!next) return;
  next.querySelector(".text").focus();
  history.replaceState(null, "", `#${next.id}`);
  selectValue(next);
}

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  c: () => document.querySelector("#inspector:not([hidden]) [value=confirmed]")?.click(),
  w: () => document.querySelector("#inspector:not([hidden]) [name=correction]")?.focus(),
};

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  // Enter would press "Mark wrong", which a note alone does not mean.
  if (key === "Enter" && target.matches("#evidence input") && !target.form.correction.value) event.preventDefault();
  const isTyping = target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !KEYS[key]) return;
  event.preventDefault();
  KEYS[key]();
});
document.addEventListener("click", (event) => {
  const sign = event.target.closest(".value[id] .sign");
  if (event.target.closest("#next-open")) step(1);
  if (!sign) return;
  event.preventDefault();
  selectValue(sign.closest(".value"));
  document.querySelector("#inspector button").focus();
});
document.addEventListener("selected", ({ target }) => showEvidence(target));
document.addEventListener("htmx:afterSettle", ({ detail }) => {
  // Saving replaces the form that had the focus.
  if (detail.requestConfig?.elt.method === "post") selected()?.querySelector(".text").focus({ preventScroll: true });
  document.dispatchEvent(new Event("updated"));
});
if (selected()) showEvidence(selected());
