// Amounts, times and words as people read them.

const NUMBER = new Intl.NumberFormat("en", {maximumFractionDigits: 1});
const SMALL_NUMBER = new Intl.NumberFormat("en", {maximumFractionDigits: 3});
const MOMENT = new Intl.DateTimeFormat("en", {year: "numeric", month: "short", day: "numeric",
  hour: "2-digit", minute: "2-digit", hourCycle: "h23"});
const SIZE_UNITS = ["B", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/** @param {number} value */
export function number(value) {
  return (value < 1 ? SMALL_NUMBER : NUMBER).format(value);
}

/** @param {number} millis */
export function cpus(millis) {
  return number(millis / 1000);
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1) return "0";
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), SIZE_UNITS.length - 1);
  const amount = bytes / 1024 ** power;
  return Number(amount.toFixed(amount < 10 ? 2 : 1)) + SIZE_UNITS[power];
}

/**
 * @param {number} amount
 * @param {string} noun
 */
export function count(amount, noun) {
  return `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** @param {string | number} when The date is shown only if it is not today. */
export function clock(when) {
  const time = new Date(when);
  const today = time.toDateString() === new Date().toDateString();
  const day = today ? "" : `${time.toLocaleDateString("en", {month: "short", day: "numeric"})} `;
  return day + time.toLocaleTimeString("en-GB");
}

/**
 * With its year, as a lease or a report may be older than one.
 * @param {string} time
 */
export function moment(time) {
  return MOMENT.format(new Date(time));
}

/** @param {Report} report */
export function period({from, to}) {
  return `${moment(from)} to ${moment(to)}`;
}

/** @param {string} amount A decimal, as the daemon writes it. */
export function dollars(amount) {
  return Number(amount).toLocaleString("en", {style: "currency", currency: "USD"});
}

/**
 * @param {string} amount
 * @param {boolean} estimated
 */
export function money(amount, estimated) {
  return (estimated && Number(amount) > 0 ? "~" : "") + dollars(amount);
}

/** @param {(string | false)[]} parts */
export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/** @param {string} message Of the daemon, which may lack its capital and its full stop. */
export function sentence(message) {
  const ended = /[.?!]$/.test(message) ? message : `${message}.`;
  // A key or a name that starts it keeps its spelling.
  return ended.replace(/^(?!bidgate)[a-z](?=[a-z]*,? )/, (letter) => letter.toUpperCase());
}

/** @param {string} code Such as "dead_gpus". */
export function words(code) {
  return code.replace(/_/g, " ").replace(/\b(gpu|ip)(?=s?\b)/g, (name) => name.toUpperCase())
    .replace(/^./, (letter) => letter.toUpperCase());
}
