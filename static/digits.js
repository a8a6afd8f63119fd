// Long numbers are spaced in threes. The gaps are only layout, so copying gives the bare digits.

function space() {
  for (const text of document.querySelectorAll(".value.number > .text")) {
    if (text.children.length || !/^-?\d{5,15}(\.\d+)?$/.test(text.textContent)) continue;
    const groups = text.textContent.split(/(?<=^-?\d+)(?=(?:\d{3})+(?:\.|$))/);
    text.replaceChildren(...groups.map((digits) => Object.assign(document.createElement("span"), { textContent: digits })));
  }
}

space();
document.addEventListener("updated", space);
