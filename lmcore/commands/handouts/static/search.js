// The search index is larger than a lesson, so it loads when the search field first has the focus.
"use strict";
document.addEventListener("focusin", function loadSearchIndex({ target }) {
  if (!target.matches("input[name=q]")) return;
  document.removeEventListener("focusin", loadSearchIndex);
  const src = `${document.documentElement.dataset.content_root}searchindex.js`;
  document.head.append(Object.assign(document.createElement("script"), { src }));
});
