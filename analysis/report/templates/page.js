// The contents, links into folded parts, and the figures' two tools.
const contents = document.getElementById("contents");
const wide = matchMedia("(min-width: 64rem)");
const placeContents = () => (contents.open = wide.matches);
wide.addEventListener("change", placeContents);
placeContents();

function unfold(target) {
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.scrollIntoView();
}

document.addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#']");
  if (!link) return;
  placeContents();
  unfold(document.getElementById(link.getAttribute("href").slice(1)));
});
for (const event of ["hashchange", "load"]) addEventListener(event, () => unfold(document.querySelector(":target")));

for (const figure of document.querySelectorAll("figure.figure")) {
  const [frame, picture, button] = [".scrolls", "img", ".enlarge"].map((part) => figure.querySelector(part));
  figure.querySelector("a[download]").href = picture.src; // so that the file holds each figure once
  button.onclick = picture.onclick = () => {
    const isLarge = figure.classList.toggle("large");
    button.setAttribute("aria-pressed", isLarge);
    frame.tabIndex = isLarge ? 0 : -1;
  };
}
