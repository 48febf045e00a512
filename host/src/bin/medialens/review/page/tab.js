// What tells this tab from the others, so that undo is its own.

// It is stored only across a reload, or a tab that is duplicated would share it.
export const tab = sessionStorage.getItem("tab") ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
sessionStorage.removeItem("tab");
window.addEventListener("pagehide", () => sessionStorage.setItem("tab", tab));
