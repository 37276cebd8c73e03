// Tooltips: each chart lists its points in data-tips, and the one nearest the pointer is shown.
function setUpTooltips(charts) {
  const REACH = 60;
  const [tip, spot] = ["chart-tip", "chart-spot"].map((className) =>
    document.body.appendChild(Object.assign(document.createElement("div"), { className, hidden: true })),
  );
  // They repeat figures that the tables give in full.
  tip.ariaHidden = spot.ariaHidden = "true";
  const hide = () => (tip.hidden = spot.hidden = true);

  function point(chart, points, event) {
    const placed = points.map(({ at, text }) => {
      const { x, y } = at.matrixTransform(chart.getScreenCTM());
      return { x, y, text, distance: Math.hypot(x - event.clientX, y - event.clientY) };
    });
    const { x, y, text, distance } = placed.reduce((a, b) => (b.distance < a.distance ? b : a));
    if (distance > REACH) return hide();
    tip.textContent = text;
    tip.hidden = spot.hidden = false;
    const left = Math.min(x - tip.offsetWidth / 2, document.documentElement.clientWidth - tip.offsetWidth - 4);
    const top = y > tip.offsetHeight + 16 ? y - tip.offsetHeight - 12 : y + 12;
    tip.style.translate = `${Math.max(left, 4)}px ${top}px`;
    spot.style.translate = `${x}px ${y}px`;
  }

  for (const chart of charts) {
    const points = chart.dataset.tips.split("\n").map((line) => {
      const [x, y, ...words] = line.split(" ");
      return { at: new DOMPoint(x, y), text: words.join(" ") };
    });
    // Left as it is, the title would show as a second tooltip.
    const title = chart.querySelector("title");
    chart.ariaLabel = title.textContent;
    title.remove();
    for (const type of ["pointermove", "pointerdown"]) {
      chart.addEventListener(type, (event) => point(chart, points, event));
    }
    chart.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
  }
  addEventListener("pointerdown", hide, true);
  addEventListener("scroll", hide, true);
  addEventListener("keydown", (event) => event.key === "Escape" && hide());
}

setUpTooltips(document.querySelectorAll('svg.chart[data-tips]:not([data-tips=""])'));
