// Behaviour that every page shares. Each page also reads and submits without it.
import "./digits.js";
import "./times.js";

function closeMenusAwayFrom(node) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(node);
}

document.addEventListener("click", async ({ target }) => {
  closeMenusAwayFrom(target);
  if (target.closest("[data-print]")) print();
  const button = target.closest("[data-copy]");
  if (!button) return;
  const { copy, verbatim } = button.dataset;
  const text = verbatim === undefined ? new URL(copy, location.href).href : copy;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    return prompt("Copy this:", text); // There is no clipboard on plain HTTP.
  }
  const label = (button.dataset.label ??= button.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1500);
});

document.addEventListener("focusin", ({ target }) => closeMenusAwayFrom(target));

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector(".menu[open]");
  if (key !== "Escape" || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// "/" leads to the search box, from any page.
const search = document.getElementById("search");
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!search) return location.assign(`${document.querySelector("a.brand").href}#search`);
  search.focus();
  search.select();
});
if (location.hash === "#search" && search) {
  search.focus();
  history.replaceState(null, "", location.pathname + location.search);
}

// Until someone has chosen a time zone, offer the browser's.
const zone = document.querySelector("[data-guess-zone] [name=time_zone]");
const local = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zone && [...zone.options].some(({ value }) => value === local)) zone.value = local;

// Leave empty filters out of the address, which people share.
document.querySelector("form[role=search]")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
