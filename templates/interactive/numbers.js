// Numbers as the rest of the report writes them (reportgen.wording.Numbers).
function numberWriter({ thousands, decimal, currency: [before, after] }) {
  const number = (value, digits) =>
    value
      .toLocaleString("en-US", {
        minimumFractionDigits: digits,
        maximumFractionDigits: digits,
        roundingMode: "halfEven",
      })
      .replace(/[,.]/g, (mark) => (mark === "," ? thousands : decimal));
  const about = (value) => String(Number(value.toPrecision(2))).replace(".", decimal);

  return {
    count: (value) => (value > 0 && value < 0.95 ? about(value) : number(value, 0)),
    share(value) {
      let digits = 0;
      const isPart = value > 1e-12 && value < 1 - 1e-12;
      while (isPart && Number((value * 100).toFixed(digits)) % 100 === 0) digits += 1;
      return `${number(value * 100, digits)}%`;
    },
    money(value) {
      const size = Math.abs(value);
      const isWhole = size >= 100 || Math.abs(size - Math.round(size)) < 1e-9;
      const text = isWhole ? number(size, 0) : size >= 0.1 ? number(size, 2) : about(size);
      return (value <= -1e-9 ? "−" : "") + before + text + after;
    },
  };
}
