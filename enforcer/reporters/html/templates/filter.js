"use strict";
const bar = document.querySelector("search");
const items = [...document.querySelectorAll("[data-item]")];
const holders = [...document.querySelectorAll("[data-holder]")];
const texts = new Map();

function textOf(item) {
  if (!texts.has(item)) {
    const commit = item.closest("[data-words]")?.dataset.words ?? "";
    texts.set(item, `${item.textContent} ${commit}`.toLowerCase());
  }
  return texts.get(item);
}

function filter() {
  const words = bar.querySelector("[type=search]").value.toLowerCase().split(/\s+/).filter(Boolean);
  const tag = bar.querySelector(":checked").value;
  let shown = 0;
  for (const item of items) {
    const tagged = !tag || item.dataset.item.split(" ").includes(tag);
    item.hidden = !(tagged && words.every((word) => textOf(item).includes(word)));
    shown += !item.hidden;
  }
  for (const holder of holders) {
    holder.hidden = !holder.querySelector("[data-item]:not([hidden])");
    if (holder.matches("details")) holder.open = words.length > 0;
  }
  bar.querySelector("output").value = tag || words.length ? `${shown} of ${items.length} shown` : "";
}

// A link may lead into something that is folded or filtered out.
function reveal(target) {
  if (target.closest("[hidden]")) {
    bar.querySelector("[type=search]").value = "";
    bar.querySelector("[type=radio]").checked = true;
    filter();
  }
  target.closest("details")?.setAttribute("open", "");
}

if (bar) {
  bar.hidden = false;
  bar.addEventListener("input", filter);
}
document.addEventListener("click", ({ target }) => {
  const zoom = target.closest(".zoom");
  zoom?.setAttribute("aria-pressed", zoom.getAttribute("aria-pressed") === "false");
  const linked = document.getElementById(target.closest("a")?.getAttribute("href").slice(1));
  if (linked) reveal(linked);
});
