// The what-if panel. Every count comes from Python; the page only multiplies counts by costs.
function setUpWhatIf(panel) {
  const CELLS = ["tp", "fp", "fn", "tn"];
  const data = JSON.parse(panel.querySelector("script").textContent);
  const say = numberWriter(data.format);
  const form = panel.querySelector("form");
  const fields = form.elements;
  const chart = panel.querySelector("svg.chart");
  const ring = chart.appendChild(document.createElementNS(chart.namespaceURI, "circle"));
  ring.setAttribute("class", "wi-ring");
  ring.setAttribute("r", 8);

  const model = () => data.models[fields.model.selectedIndex];
  const scenario = () => data.scenarios[fields.scenario.selectedIndex];
  const totals = () => scenario().totals?.[fields.model.selectedIndex];
  // The stops run from the highest cut-off down, and the slider from the lowest up.
  const mirrored = (place) => model().tp.length - 1 - place;
  const show = (name, text) => (panel.querySelector(`[data-show="${name}"]`).textContent = text);

  function countsAt(stop) {
    const { tp, fp, positives, negatives } = model();
    return { tp: tp[stop], fp: fp[stop], fn: positives - tp[stop], tn: negatives - fp[stop] };
  }
  const price = (counts) => CELLS.reduce((sum, cell) => sum + counts[cell] * fields[cell].valueAsNumber, 0);
  const costAt = (stop) => (totals() ? totals().stops[stop] : price(countsAt(stop)));

  function describeCost(cost) {
    if (!Number.isFinite(cost)) return "Enter a number for each cost.";
    if (!model().current || model().tp.length === 1) return "in all";
    const change = cost - (totals() ? totals().current : price(model().current));
    if (Math.abs(change) <= 1e-9 * Math.abs(cost)) return `the same as with ${model().currentName}`;
    return `${say.money(Math.abs(change))} ${change < 0 ? "less" : "more"} than with ${model().currentName}`;
  }

  function describeRates({ tp, fp }) {
    const { nouns } = data;
    if (tp + fp === 0) return "Nobody is flagged.";
    return (
      `Flags ${say.count(tp + fp)} of the ${nouns.cases}: ${say.share(tp / model().positives)} of ` +
      `${nouns.positives} and ${say.share(fp / model().negatives)} of ${nouns.negatives}. ` +
      `${say.share(tp / (tp + fp))} of flags are right.`
    );
  }

  function update() {
    const stop = mirrored(fields.cutoff.valueAsNumber);
    const [counts, cost, cutoff] = [countsAt(stop), costAt(stop), model().cutoffs[stop]];
    for (const cell of CELLS) show(cell, say.count(counts[cell]));
    show("rule", cutoff ? `Cut-off: flag scores of ${cutoff} or more` : "Cut-off: flag nobody");
    show("cost", Number.isFinite(cost) ? `Cost ${say.money(cost)}` : "No cost yet");
    show("change", describeCost(cost));
    show("rates", describeRates(counts));
    fields.cutoff.setAttribute("aria-valuetext", cutoff || "flag nobody");
    fields.cheapest.disabled = !Number.isFinite(cost);
    const [left, top, width, height] = chart.dataset.plot.split(" ").map(Number);
    ring.setAttribute("cx", left + (width * counts.fp) / model().negatives);
    ring.setAttribute("cy", top + (height * counts.fn) / model().positives);
    ring.setAttribute("stroke", model().colour);
  }

  function chooseModel() {
    fields.cutoff.max = mirrored(0);
    fields.cutoff.value = mirrored(model().start);
    for (const part of panel.querySelectorAll(".wi-cutoff, [data-needs-cutoff]")) {
      part.hidden = model().tp.length === 1;
    }
  }

  function chooseScenario() {
    const { cells } = scenario();
    for (const cell of CELLS) {
      fields[cell].value = cells?.[cell] ?? 0;
      // Right decisions usually cost nothing, and costs that differ by case can't be typed in.
      fields[cell].closest("label").hidden = !cells || (cell[0] === "t" && !cells.tp && !cells.tn);
    }
  }

  function startAgain() {
    fields.model.selectedIndex = data.model;
    fields.scenario.selectedIndex = data.scenario;
    chooseModel();
    chooseScenario();
    update();
  }

  fields.model.addEventListener("input", chooseModel);
  fields.scenario.addEventListener("input", chooseScenario);
  fields.again.addEventListener("click", startAgain);
  fields.cheapest.addEventListener("click", () => {
    const costs = model().tp.map((_, stop) => costAt(stop));
    const least = Math.min(...costs);
    fields.cutoff.value = mirrored(costs.findIndex((cost) => cost - least <= 1e-12 * Math.abs(least)));
    update();
  });
  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  startAgain();
  panel.hidden = false;
}

document.querySelectorAll("#what-if").forEach(setUpWhatIf);
