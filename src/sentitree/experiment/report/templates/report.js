// The page embeds only the narrow figures. Where figures/ is at hand, a wide screen gets those,
// and the links to other files appear: a copy that was sent alone has none.
for (const picture of document.querySelectorAll("[data-wide]")) {
  const source = { media: "(width > {{ narrow_up_to }})", srcset: picture.dataset.wide };
  const onload = () => {
    picture.prepend(Object.assign(document.createElement("source"), source));
    for (const links of document.querySelectorAll(".files")) links.hidden = false;
  };
  Object.assign(new Image(), { onload, src: source.srcset });
}

// A table that scrolls sideways stops only where a column starts at the edge of the fixed one.
// The last stop needs some room after the table.
function measure(box) {
  const table = box.firstElementChild.getBoundingClientRect();
  const [fixed, ...others] = [...box.querySelectorAll("thead th")].map(th => th.getBoundingClientRect());
  const lastStop = others.find(each => fixed.width + table.right - each.left <= box.clientWidth);
  const reach = lastStop ? lastStop.left - table.left - fixed.width + box.clientWidth : 0;
  box.classList.toggle("fits", table.width <= box.clientWidth + 0.5);
  box.style.setProperty("--fixed", `${fixed.width}px`);
  box.style.setProperty("--reach", `${reach}px`);
}
const resizes = new ResizeObserver(changes => changes.forEach(change => measure(change.target)));
for (const box of document.querySelectorAll(".wide")) resizes.observe(box);

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const each of folded) each.open = true;
  addEventListener("afterprint", () => folded.forEach(each => each.open = false), { once: true });
});
