/** Numbers and times as text, and times from text. biosqi's report embeds this module too. */

/** @import { Clock } from "./types.js" */

const MINUTE = 60;
const HOUR = 3600;
export const DAY = 86_400;
/** @type {Record<string, number>} */
const SECONDS_PER_UNIT = { ms: 0.001, s: 1, m: MINUTE, min: MINUTE, h: HOUR, d: DAY };
const FRACTION_STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5];
const SIXTIETHS = [1, 2, 5, 10, 15, 30];
const TIME_STEPS = [
  ...FRACTION_STEPS,
  ...SIXTIETHS,
  ...SIXTIETHS.map((minutes) => MINUTE * minutes),
  ...[1, 2, 3, 6, 12].map((hours) => HOUR * hours),
  ...[1, 2, 5, 10].map((days) => DAY * days),
];

/**
 * The time of day if there is a `clock`, else h:mm:ss from the first sample.
 * @param {number} seconds From the first sample.
 * @param {Clock | null} clock
 */
export function formatTime(seconds, clock, decimals = 0) {
  const moment = new Date(Math.round(((clock?.seconds ?? 0) + seconds) * 1000));
  const minutesOn = moment.toISOString().slice(13, decimals ? 20 + decimals : 19);
  if (clock) return String(moment.getUTCHours()).padStart(2, "0") + minutesOn;
  return Math.floor(moment.getTime() / 1000 / HOUR) + minutesOn;
}

/**
 * The date, or the day of the recording where its clock has no date.
 * @param {number} seconds
 * @param {Clock} clock
 */
export function formatDay(seconds, clock) {
  const moment = clock.seconds + seconds;
  if (clock.hasDate) return new Date(moment * 1000).toISOString().slice(0, 10);
  return `day ${1 + Math.floor(moment / DAY)}`;
}

/**
 * At most about `count` round times from `start` to `stop`, with their labels.
 * @param {number} start
 * @param {number} stop
 * @param {number} count
 * @param {Clock | null} clock
 */
export function timeTicks(start, stop, count, clock) {
  const least = (stop - start) / count;
  const step = TIME_STEPS.find((seconds) => seconds >= least) ?? DAY * Math.ceil(least / DAY);
  const decimals = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
  const offset = (clock?.seconds ?? 0) % DAY;
  const ticks = [];
  for (let k = Math.ceil((start + offset) / step - 1e-6); k * step - offset <= stop; k++) {
    const time = k * step - offset;
    const isMidnight = clock && (k * step) % DAY === 0;
    const text = isMidnight ? formatDay(time + 1, clock) : formatTime(time, clock, decimals);
    ticks.push({ time, text });
  }
  return ticks;
}

/** @param {number} seconds */
export function formatDuration(seconds) {
  if (seconds > 0 && seconds < 1) return `${formatNumber(seconds * 1000)} ms`;
  if (seconds < MINUTE) return `${formatNumber(seconds)} s`;
  if (Math.round(seconds) < HOUR) return twoUnits(Math.round(seconds), MINUTE, "min", "s");
  if (seconds < 2 * DAY) return twoUnits(Math.round(seconds / MINUTE), 60, "h", "min");
  return twoUnits(Math.round(seconds / HOUR), 24, "d", "h");
}

/**
 * A percentage that never rounds to all or nothing.
 * @param {number} share
 */
export function formatShare(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share >= 0.9995 && share < 1 - 1e-12) return ">99.9%";
  return `${(100 * share).toFixed(1)}%`;
}

/** @param {number} value */
export function formatNumber(value, digits = 3) {
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return value.toExponential(digits - 1);
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

/** @param {string} name Such as `flat_line`. */
export function inWords(name) {
  return name.replaceAll("_", " ");
}

/**
 * Seconds from the first sample for `90`, `5 min` or `1:30:00`, or null for anything else.
 * With a `clock`, `23:15` is a time of day, and a date may precede it.
 * @param {string} text
 * @param {Clock | null} clock
 * @param {{duration: number, now: number}} within The recording's length, and the time on screen.
 */
export function parseTime(text, clock, within) {
  const typed = text.trim().toLowerCase().replace(",", ".");
  const amount = /^(?<number>\d+\.?\d*)\s*(?<unit>ms|s|min|m|h|d)?$/.exec(typed)?.groups;
  if (amount) return Number(amount.number) * SECONDS_PER_UNIT[amount.unit ?? "s"];

  const pattern = /^(?:(?<date>\d{4}-\d\d-\d\d)[ t])?(?<time>\d+(?::[0-5]?\d){1,2}(?:\.\d+)?)$/;
  const moment = pattern.exec(typed)?.groups;
  if (!moment) return null;
  const fields = moment.time.split(":").map(Number);
  if (clock && fields.length === 2) fields.push(0);
  const seconds = fields.reduce((sum, field) => 60 * sum + field);
  if (moment.date) {
    return clock?.hasDate ? Date.parse(moment.date) / 1000 + seconds - clock.seconds : null;
  }
  return clock ? nearestTimeOfDay(seconds, clock, within) : seconds;
}

/**
 * Of the days on which the recording has this time, the one nearest to what is on screen.
 * @param {number} timeOfDay
 * @param {Clock} clock
 * @param {{duration: number, now: number}} within
 */
function nearestTimeOfDay(timeOfDay, clock, within) {
  const first = (((timeOfDay - clock.seconds) % DAY) + DAY) % DAY;
  const lastDay = Math.floor((within.duration - first) / DAY);
  const nearestDay = Math.round((within.now - first) / DAY);
  return first + DAY * Math.max(0, Math.min(nearestDay, lastDay));
}

/**
 * @param {number} count In the small unit.
 * @param {number} perLarge
 * @param {string} large
 * @param {string} small
 */
function twoUnits(count, perLarge, large, small) {
  const rest = count % perLarge;
  return `${Math.floor(count / perLarge)} ${large}${rest ? ` ${rest} ${small}` : ""}`;
}
