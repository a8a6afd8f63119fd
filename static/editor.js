// The schema editor's conveniences. The server does the checking and converting.

const MAX_BYTES = 250_000; // Just past the limit, so that the server names it.
const byId = (id) => document.getElementById(id);

function load(text) {
  byId("output_schema").value = text;
  htmx.ajax("POST", byId("schema").getAttribute("hx-post"), { source: "#schema", target: "#feedback", values: { action: "keep-json" } });
}

byId("schema-file").addEventListener("change", async ({ target }) => {
  load(await target.files[0].slice(0, MAX_BYTES).text());
  target.value = "";
});

// A button's reply replaces the fields, so nothing may be typed into them meanwhile.
byId("schema").addEventListener("htmx:beforeRequest", ({ detail }) => {
  if (!detail.elt.matches("button")) return;
  byId("builder").inert = true;
  detail.xhr.addEventListener("loadend", () => (byId("builder").inert = false));
});

document.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (detail.target.id !== "feedback") return;
  // Going back restores only the controls that the page first had.
  history.replaceState({ schema: byId("output_schema").value }, "");
  if (detail.requestConfig.elt.id === "add-field") [...document.getElementsByName("field_name")].at(-1)?.focus();
});
addEventListener("pageshow", ({ persisted }) => {
  const wentBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  if (wentBack && !persisted && history.state?.schema) setTimeout(load, 0, history.state.schema);
});

function warnOfPlaceholders() {
  byId("placeholders")?.toggleAttribute("hidden", !/(?<!\{)\{ *\p{L}[\p{L}\d _]*\}/u.test(byId("query").value));
}
byId("query").addEventListener("input", warnOfPlaceholders);
warnOfPlaceholders();
