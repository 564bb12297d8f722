// Shows the phrase and probabilities of the node under the pointer, or with the keyboard's focus.
(() => {
  const MOST_CLASSES = 10;
  const MOST_CHARACTERS = 300;
  let tip = null;
  let pointed = [];

  function add(parent, className, text = "") {
    const child = parent.appendChild(document.createElement("div"));
    child.className = className;
    child.textContent = text;
    return child;
  }

  function hide() {
    tip?.remove();
    pointed.forEach((element) => element.classList.remove("pointed"));
    pointed = [];
  }

  function show(event) {
    hide();
    const node = event.target.closest?.(".sentitree .node");
    if (!node) return;
    const figure = node.closest(".sentitree");
    const [start, end] = node.dataset.span.split(" ").map(Number);
    const words = [...figure.querySelectorAll(".word")].slice(start, end);
    pointed = [node, ...words];
    pointed.forEach((element) => element.classList.add("pointed"));

    const phrase = words.map((word) => word.textContent).join(" ");
    tip = add(document.body, "sentitree-tip");
    tip.setAttribute("role", "tooltip");
    add(tip, "phrase", phrase.slice(0, MOST_CHARACTERS) + (phrase.length > MOST_CHARACTERS ? "…" : ""));
    const shares = node.dataset.p.split(" ").map(Number);
    const classes = JSON.parse(figure.dataset.classes).map((style, i) => [...style, shares[i]]);
    if (classes.length > MOST_CLASSES) classes.sort((a, b) => b[2] - a[2]);
    for (const [title, colour, share] of classes.slice(0, MOST_CLASSES)) {
      const row = add(tip, "class");
      add(row, "", title);
      Object.assign(add(row, "bar").style, { width: `${100 * share}%`, background: colour });
      add(row, "", `${(100 * share).toFixed(1)}%`);
    }

    // Above the node where there is room, so that the node's own words stay in view.
    const box = node.getBoundingClientRect();
    const above = box.top - tip.offsetHeight - 6;
    const rightmost = document.documentElement.clientWidth - tip.offsetWidth - 4;
    tip.style.top = `${above >= 0 ? above : box.bottom + 6}px`;
    tip.style.left = `${Math.max(4, Math.min(box.right, rightmost))}px`;
  }

  document.addEventListener("mouseover", show);
  document.addEventListener("focusin", show);
  document.addEventListener("keydown", (event) => event.key === "Escape" && hide());
  document.addEventListener("wheel", hide, { passive: true });
})();
