// Numbers as the rest of the report writes them (reportgen.wording.Numbers).
function numberWriter({ thousands, decimal, percent, currency: [before, after] }) {
  const localMark = (mark) => (mark === "," ? thousands : decimal);
  const number = (value, digits) =>
    value
      .toLocaleString("en-US", {
        minimumFractionDigits: digits,
        maximumFractionDigits: digits,
        roundingMode: "halfEven",
      })
      .replace(/[,.]/g, localMark);
  const about = (value) => String(Number(value.toPrecision(2))).replace(".", decimal);

  return {
    count: (value) => (value > 0 && value < 0.95 ? about(value) : number(value, 0)),
    // Every digit, so that it reads back as the same amount.
    exact: (value) =>
      value.toLocaleString("en-US", { maximumSignificantDigits: 15 }).replace(/[,.]/g, localMark),
    share(value) {
      let digits = 0;
      const isPart = value > 1e-12 && value < 1 - 1e-12;
      while (isPart && Number((value * 100).toFixed(digits)) % 100 === 0) digits += 1;
      return number(Number((value * 100).toFixed(12)), digits) + percent;
    },
    money(value) {
      const size = Math.abs(value);
      const isWhole = size >= 100 || Math.abs(size - Math.round(size)) < 1e-9;
      const text = isWhole ? number(size, 0) : size >= 0.1 ? number(size, 2) : about(size);
      return (value <= -1e-9 ? "−" : "") + before + text + after;
    },
  };
}

// A number in the report's format, or NaN. A mark out of its place is never guessed at: where "," parts the
// thousands, "12,50" may be 12.5 or a slip for 12,500. Spaces and apostrophes can only part thousands.
function readNumber(written, { thousands, decimal, currency }) {
  const text = written.replace(currency.join("").trim(), "");
  const gap = `[\\s'’${thousands}]`;
  const whole = `[1-9]\\d{0,2}(?:${gap}\\d{3})+|\\d*`;
  const parts = new RegExp(`^([-+−–]?)\\s*(${whole})(?:[${decimal}](\\d*))?$`).exec(text.normalize("NFKC").trim());
  if (!parts || !(parts[2] || parts[3])) return NaN;
  return Number(`${parts[1].replace(/[−–]/, "-")}${parts[2].replace(/\D/g, "")}.${parts[3] ?? ""}`);
}
