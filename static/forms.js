// Keeps what was typed through Back, a reload and signing in again, and reports actions that fail.
import { SIGNED_OUT, csrfToken, reasonOf, sayAt } from "./feedback.js";

// The second click of a double click may land on a button that has taken the first's place.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("form button") && event.preventDefault());

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const problem = document.querySelector("#signed-out:not([hidden]), #offline:not([hidden])");
  if ((problem || !navigator.onLine) && form.matches("[data-draft]")) {
    event.preventDefault();
    sayAt(submitter ?? form, problem?.id !== "signed-out" ? "The dashboard is not answering, so nothing was sent. Try again shortly." : SIGNED_OUT);
  }
  if (form.elements.csrfmiddlewaretoken && csrfToken()) form.elements.csrfmiddlewaretoken.value = csrfToken();
});

document.addEventListener("htmx:configRequest", ({ detail: { verb, parameters } }) => {
  if (verb === "post" && csrfToken()) parameters.csrfmiddlewaretoken = csrfToken();
});

document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, requestConfig } }) => {
  if (requestConfig.verb === "post" && (xhr.status === 0 || xhr.status >= 400)) sayAt(elt, reasonOf(xhr.responseText));
});

// A draft belongs to an entry of the browser's history. It holds the form's token too, so that
// sending it again after Back is known for a repeat.

const form = document.querySelector("form[data-draft]");
const PLACE = `draft at ${location.pathname}`;
const UNKEPT = "[type=file], [name=carried], [name=csrfmiddlewaretoken], button, fieldset";
const controls = () => [...form.elements].filter((control) => !control.matches(UNKEPT));

export let isRestored = false;

function save() {
  const parts = [...form.querySelectorAll("[data-draft-part]")].map(({ id, innerHTML }) => [id, innerHTML]);
  const values = controls().map(({ name, value, checked }) => ({ name, value, checked }));
  try {
    sessionStorage[history.state.draft] = JSON.stringify({ parts, values });
    sessionStorage[PLACE] = history.state.draft;
  } catch {} // Storage may be full or turned off, which must not stop the form.
}

function restore({ parts, values }) {
  for (const [id, html] of parts) document.getElementById(id).innerHTML = html;
  const byName = Map.groupBy(values, ({ name }) => name);
  for (const control of controls()) {
    const saved = byName.get(control.name)?.shift();
    if (saved) Object.assign(control, control.matches("[type=radio], [type=checkbox]") ? { checked: saved.checked } : { value: saved.value });
  }
  keepProject(values.find(({ name }) => name === "project")?.value);
  isRestored = true;
}

// One that is no longer offered is still sent, and refused with the reason. Otherwise private work would go to the whole team.
function keepProject(value) {
  const choice = form.elements.project;
  if (!value || choice?.value === value) return;
  if (choice) choice.add(new Option("A project that is no longer available", value, true, true));
  else form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "project", value }));
}

if (form) {
  form.autocomplete = "off"; // The browser's own restoring would put values into the wrong rows.
  const signIn = document.querySelector("#signed-out a").href;
  const draft = history.state?.draft ?? (document.referrer.startsWith(signIn) && sessionStorage[PLACE]);
  sessionStorage.removeItem(PLACE);
  history.replaceState({ draft: draft || `draft ${Math.random()}` }, "");
  if (draft && sessionStorage[draft]) restore(JSON.parse(sessionStorage[draft]));
  for (const type of ["input", "edited"]) form.addEventListener(type, save);
  form.addEventListener("submit", save);
}
