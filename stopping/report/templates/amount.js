// The reader types an amount, and the first band that holds it gives the advice.
for (const tool of document.querySelectorAll(".amount")) {
  const { unit, shownUnit, last, stretches, advice } = JSON.parse(tool.querySelector("script").textContent);
  const [amountBox, stepBox] = tool.querySelectorAll("input");
  const [echo, answer] = tool.querySelectorAll("[aria-live] > *");
  const powers = { k: 3, thousand: 3, m: 6, million: 6, bn: 9, billion: 9 };
  // Where the unit is itself thousands or millions, "420k" could mean either of two amounts.
  const unitIsScaled = /(^|[^a-z])(k|mm?|mn|bn?|thousands?|[mb]illions?|000s?)($|[^a-z])/i.test(unit);

  function withoutUnit(text) {
    const own = unit.toLowerCase();
    if (own && text.startsWith(own)) return text.slice(own.length).trim();
    if (own && text.endsWith(own)) return text.slice(0, -own.length).trim();
    return text.replace(/^\p{Sc}|\p{Sc}$/u, (sign) => (!own || own.includes(sign) ? "" : sign)).trim();
  }

  // As plain digits: the usual reading, and then any other.
  function readings(text) {
    const bare = text.replace(/[.,]/g, "");
    if (/^[1-9]\d{0,2},\d{3}$/.test(text)) return [bare, text.replace(",", ".")];
    if (/^[1-9]\d{0,2}\.\d{3}$/.test(text)) return [text, bare];
    if (/^(\d+\.?|\d*[.,]\d+)$/.test(text)) return [text.replace(",", ".")];
    if (/^[1-9]\d?(,\d\d)+,\d{3}(\.\d*)?$/.test(text)) return [text.replaceAll(",", "")];
    const [, whole, mark, point, rest] = /^([1-9]\d{0,2}([ ,.'’])\d{3}(?:\2\d{3})*)(?:([.,])(\d*))?$/.exec(text) ?? [];
    return whole && mark !== point ? [`${whole.replaceAll(mark, "")}.${rest ?? ""}`] : [];
  }

  function amounts(typed) {
    const text = typed.toLowerCase().replace(/\s+/g, " ").replace(/[−–]/g, "-").trim();
    const [, before, after] = /^([-+]?) ?(.*)$/.exec(text);
    const [, within, body] = /^([-+]?)(.*)$/.exec(withoutUnit(after));
    if (before && within) return [];
    const sign = before + within === "-" ? -1 : 1;
    const ratio = /^(\d+) ?\/ ?(\d+)$/.exec(body);
    if (ratio) return [(sign * ratio[1]) / ratio[2]].filter(Number.isFinite);
    const [, digits, exponent, word] = /^([\d ,.'’]*?)(?:e([-+]?\d+)| ?(k|m|bn|thousand|[mb]illion))?$/.exec(body) ?? [];
    if (!digits || (word && unitIsScaled)) return [];
    const values = readings(digits).map((plain) => sign * Number(`${plain}e${exponent ?? powers[word] ?? 0}`));
    return values.every((value) => Number.isFinite(value) && (value !== 0 || !/[1-9]/.test(digits))) ? values : [];
  }

  function written(value) {
    const size = Math.abs(value);
    const isEveryday = size === 0 || (size >= 1e-6 && size < 1e18);
    const digits = isEveryday ? size.toLocaleString("en", { maximumSignificantDigits: 21 }) : String(size);
    const sign = value < 0 ? "-" : "";
    if (/\p{Sc}$/u.test(unit)) return `${sign}${shownUnit}${digits}`;
    return `${sign}${digits} ${shownUnit}`.trim();
  }

  // What to say of the entry, the advice, and the box at fault.
  function reply() {
    const [[least]] = stretches, typedStep = stepBox ? stepBox.value.trim() : `${least}`;
    const step = /^(\d+|\d{1,3}(,\d{3})+)$/.test(typedStep) ? Number(typedStep.replaceAll(",", "")) : -1;
    if (stepBox && (step < least || step > (last ?? Infinity))) {
      const range = last === null ? `${least} or more` : `from ${least} to ${last.toLocaleString("en")}`;
      return [`${stepBox.labels[0].textContent.trim()}: type a whole number, ${range}.`, "", stepBox];
    }
    if (!amountBox.value.trim()) return ["", ""];
    const [value, other] = amounts(amountBox.value);
    if (value === undefined) return ["That cannot be read as one amount. Type it like 1250 or 12.5.", "", amountBox];
    const [, bands] = stretches.findLast(([first]) => first <= step) ?? stretches[0];
    const advised = (x) => advice[bands.find(([low, high]) => (low ?? x) <= x && x <= (high ?? x))?.[2]];
    // "1,945" is doubtful only if the less usual reading is the likelier here, and it matters.
    const ends = stretches.flatMap(([, rows]) => rows.flatMap((row) => row.slice(0, 2))).filter(Boolean);
    const isLikely = (x) => ends.some((end) => Math.abs(Math.log10(Math.abs(x / end))) < 1);
    if (other !== undefined && isLikely(other) && !isLikely(value) && advised(other) !== advised(value)) {
      const plainly = (x) => (Number.isInteger(x) ? x : `${x}0`);
      return [`That could be read in two ways. Type ${plainly(value)} or ${plainly(other)}.`, "", amountBox];
    }
    return [`Read as ${written(value)}.`, advised(value) ?? "The rule does not cover that amount."];
  }

  function show() {
    const [said, advised, faulty] = reply();
    echo.textContent = said;
    answer.textContent = advised;
    for (const box of tool.querySelectorAll("input")) box.setAttribute("aria-invalid", box === faulty);
  }

  tool.addEventListener("input", show);
  tool.hidden = false;
  show();
}
