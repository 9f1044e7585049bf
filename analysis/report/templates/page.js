// The contents, links into folded parts, and the figures' two tools.
const contents = document.getElementById("contents");
const wide = matchMedia("(min-width: 64rem)");
const placeContents = () => (contents.open = wide.matches);
wide.addEventListener("change", placeContents);
placeContents();

// Says whether anything had to be opened.
function unfold(target) {
  const folds = [...document.querySelectorAll("main details:not([open])")].filter((fold) => fold.contains(target));
  for (const fold of folds) fold.open = true;
  return folds.length > 0;
}

function followAnchor() {
  const target = document.querySelector(":target");
  if (unfold(target)) target.scrollIntoView();
}

document.addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#']");
  if (!link) return;
  placeContents();
  unfold(document.getElementById(link.getAttribute("href").slice(1)));
});
for (const event of ["hashchange", "load"]) addEventListener(event, followAnchor);

for (const figure of document.querySelectorAll("figure.figure")) {
  const [frame, picture, button] = [".scrolls", "img", ".enlarge"].map((part) => figure.querySelector(part));
  figure.querySelector("a[download]").href = picture.src; // so that the file holds each figure once
  button.onclick = picture.onclick = ({ target, offsetX }) => {
    const across = target === picture ? offsetX / picture.width : 0.5;
    const isLarge = figure.classList.toggle("large");
    button.setAttribute("aria-pressed", isLarge);
    frame.scrollLeft = across * frame.scrollWidth - frame.clientWidth / 2;
    frame.tabIndex = isLarge ? 0 : -1;
  };
}
