// What the scripts of a page share, and its one tooltip: a phrase with its probabilities or weight.
const sentitree = {};
(() => {
  const MOST_CHARACTERS = 300;
  const RIGHT_TO_LEFT = /(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/gu;
  let tip = null;
  let shown = null;
  let byFinger = false;

  // A new last child. Text enters a page only through here, so it never becomes markup.
  function add(parent, tag, attributes = {}, text = "") {
    const inSvg = tag === "svg" || parent instanceof SVGElement;
    const child = inSvg
      ? document.createElementNS("http://www.w3.org/2000/svg", tag)
      : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
    child.textContent = text;
    return parent.appendChild(child);
  }

  function shortened(text, most = MOST_CHARACTERS) {
    return text.length <= most ? text : `${text.slice(0, most).replace(/[\ud800-\udbff]$/, "")}…`;
  }

  // That of most letters, or `otherwise`. The browser's "auto" goes by the first letter alone.
  function direction(text, otherwise = "ltr") {
    const lead = 2 * (text.match(RIGHT_TO_LEFT)?.length ?? 0) - (text.match(/\p{L}/gu)?.length ?? 0);
    return lead > 0 ? "rtl" : lead < 0 ? "ltr" : otherwise;
  }

  const percent = (share) => `${(100 * share).toFixed(1)}%`;

  function hideTip() {
    tip?.remove();
    shown?.marked.forEach((element) => element.classList.remove("pointed"));
    tip = shown = null;
  }

  // Beside `anchor`, until the pointer or the focus leaves it. `marked` light up meanwhile.
  function showTip(anchor, { phrase, shares = [], remark }, marked = [], byKeyboard = false) {
    hideTip();
    shown = { anchor, marked: [anchor, ...marked], byKeyboard };
    shown.marked.forEach((element) => element.classList.add("pointed"));
    tip = add(document.body, "div", { class: "sentitree-tip", role: "tooltip" });
    if (byFinger && !byKeyboard) tip.style.pointerEvents = "auto"; // or a tap on it hits what it covers
    tip.onclick = hideTip;
    add(tip, "div", { class: "phrase", dir: direction(phrase) }, shortened(phrase));
    if (remark) add(tip, "div", {}, remark);
    for (const [style, share] of shares) {
      const row = add(tip, "div", { class: "class" });
      add(row, "bdi", {}, shortened(style.title, 40));
      add(row, "div", { class: "bar", style: `width:${100 * share}%;background:${style.colour}` });
      add(row, "div", {}, percent(share));
    }
    place();
  }

  // Above where there is room, so that a node's own words stay in view.
  function place() {
    const box = shown.anchor.getBoundingClientRect();
    const above = box.top - tip.offsetHeight - 6;
    const rightmost = document.documentElement.clientWidth - tip.offsetWidth - 4;
    tip.style.top = `${above >= 0 ? above : box.bottom + 6}px`;
    tip.style.left = `${Math.max(4, Math.min(box.right, rightmost))}px`;
  }

  // A finger leaves as soon as it lifts, so its tooltip stays until the next touch.
  document.addEventListener("pointerout", (event) => {
    if (event.pointerType !== "touch" && !shown?.byKeyboard) hideTip();
  });
  document.addEventListener("pointerdown", (event) => {
    if (!shown?.anchor.contains(event.target) && !tip?.contains(event.target)) hideTip();
  });
  document.addEventListener("pointerover", (event) => (byFinger = event.pointerType === "touch"), true);
  document.addEventListener("focusout", () => shown?.byKeyboard && hideTip());
  document.addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
  document.addEventListener("scroll", () => {
    if (shown?.byKeyboard || shown?.anchor.matches(":hover")) place();
    else hideTip();
  }, true);

  Object.assign(sentitree, { add, direction, shortened, percent, showTip, hideTip });
})();
