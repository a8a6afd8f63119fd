// Keeps the fields and the JSON in step. The server does the checking and converting, and its
// answer is used only if nothing was typed while it was on its way.
import { request, sayAt } from "./feedback.js";
import { isRestored } from "./forms.js";

const MAX_BYTES = 250_000; // Just past the limit, so that the server names it.
const byId = (id) => document.getElementById(id);
const schema = byId("schema");
let edits = 0;
let timer;

function edited(delay) {
  edits += 1;
  clearTimeout(timer);
  timer = setTimeout(update, delay, {}, byId("feedback"));
  schema.dispatchEvent(new Event("edited", { bubbles: true }));
}

async function ask(overrides) {
  const body = new URLSearchParams();
  for (const { name, value, type, checked } of schema.querySelectorAll("input[name], select, textarea")) {
    if (type !== "radio" || checked) body.append(name, value);
  }
  for (const [name, value] of Object.entries(overrides)) body.set(name, value);
  const reply = await request(schema.dataset.address, body);
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

async function update(overrides, control) {
  const asked = (edits += 1);
  clearTimeout(timer);
  try {
    const reply = await ask(overrides);
    const error = reply.querySelector("[data-error]")?.dataset.error;
    // A file that cannot be read must not take the place of the fields.
    if ("output_schema" in overrides && error) return sayAt(control, `The file was not used. ${error}`);
    if (asked !== edits) return overrides.action && update(overrides, control);
    const [rows, text] = ["builder", "output_schema"].map((id) => reply.getElementById(id));
    if (rows) byId("builder").replaceChildren(...rows.childNodes);
    if (text || "output_schema" in overrides) byId("output_schema").value = text?.value ?? overrides.output_schema;
    byId("feedback").replaceChildren(...reply.getElementById("feedback").childNodes);
    schema.dispatchEvent(new Event("edited", { bubbles: true }));
  } catch (error) {
    sayAt(control, `The fields could not be checked. ${error.message}`);
  }
}

function emptied(row) {
  for (const input of row.querySelectorAll("input")) input.value = "";
  row.querySelector("option[value=other]")?.remove();
  row.querySelector("select").selectedIndex = 0;
  return row;
}

// Rows come and go at once, so that typing can go on however slow the network is.
schema.addEventListener("click", (event) => {
  const button = event.target.closest("button[name=action]");
  if (!button) return;
  event.preventDefault();
  // The second click of a double click would land on what has moved into the button's place.
  if (event.detail > 1) return;
  const rows = [...schema.querySelectorAll(".field-row:not(.columns)")];
  const row = button.closest(".field-row");
  if (button.value === "add" && rows.length < schema.dataset.maxFields) {
    rows.at(-1).after(emptied(rows.at(-1).cloneNode(true)));
    rows.at(-1).nextElementSibling.querySelector("input").focus();
  } else if (button.value === "add") {
    return sayAt(button, `The builder holds ${rows.length} fields. For more, write the JSON.`);
  } else if (row) {
    (row.nextElementSibling.querySelector("input") ?? byId("add-field")).focus();
    rows.length > 1 ? row.remove() : emptied(row);
  } else return update({ action: button.value }, button);
  for (const [at, each] of schema.querySelectorAll(".field-row:not(.columns)").entries()) {
    each.ariaLabel = `Field ${at + 1}`;
    Object.assign(each.querySelector("button"), { ariaLabel: `Remove field ${at + 1}`, title: `Remove field ${at + 1}` });
  }
  edited(0);
});

schema.addEventListener("input", ({ target }) => target.type !== "file" && edited(300));
if (isRestored) {
  // What will be sent must not come back folded away.
  byId("structured").open ||= [...schema.querySelectorAll("[name=field_name], textarea")].some(({ value }) => value.trim());
  edited(0);
}

byId("schema-file").addEventListener("change", async ({ target }) => {
  const text = await target.files[0].slice(0, MAX_BYTES).text();
  target.value = "";
  if (!text.trim()) return sayAt(target.closest("label"), "The file was not used: it is empty.");
  update({ action: "keep-json", output_schema: text }, target.closest("label"));
});

function warnOfPlaceholders() {
  byId("placeholders")?.toggleAttribute("hidden", !/(?<!\{)\{ *\p{L}[^{}"\n]*\}/u.test(byId("query").value));
}
byId("query").addEventListener("input", warnOfPlaceholders);
warnOfPlaceholders();
