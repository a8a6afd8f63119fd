// The schema editor's conveniences. The server does the checking and converting.

const MAX_BYTES = 250_000; // Just past the limit, so that the server names it.

document.getElementById("schema-file").addEventListener("change", async ({ target }) => {
  const editor = document.getElementById("output_schema");
  editor.value = await target.files[0].slice(0, MAX_BYTES).text();
  target.value = "";
  editor.dispatchEvent(new Event("input", { bubbles: true }));
});

document.addEventListener("htmx:afterSettle", ({ detail }) => {
  if (detail.requestConfig?.elt.id !== "add-field") return;
  [...document.getElementsByName("field_name")].at(-1)?.focus();
});
