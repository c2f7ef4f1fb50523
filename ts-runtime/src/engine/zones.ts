/**
 * Converts between instants and the time that clocks show in an IANA time zone.
 *
 * A local time is writeUtc `YYYY-MM-DDTHH:MM:SS`. These functions throw if the time is outside the
 * years 1 to 9999, in the zone or in UTC.
 */

import { dateOf, MILLISECONDS_A_DAY, wholeSeconds, writeUtc } from "./dates.js";

// Making a format takes far longer than using one.
const formats = new Map<string, Intl.DateTimeFormat>();

/** How many milliseconds the zone's clocks are ahead of UTC at that time. */
function offsetAt(time: number, timeZone: string): number {
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  formats.set(timeZone, format);
  // It ends with "GMT", "GMT+05:30" or "GMT-06:59:56".
  const [, offset = ""] = format.format(time).split("GMT");
  const [hours = 0, minutes = 0, seconds = 0] = offset.slice(1).split(":").map(Number);
  return ((hours * 60 + minutes) * 60 + seconds) * (offset[0] === "+" ? 1000 : -1000);
}

/** What the zone's clocks show at that instant, cut to the second. */
export function localTime(dateTime: string, zone: string): string {
  const time = wholeSeconds(dateTime);
  writeUtc(time); // Throws unless UTC's year is in range too, as Python does.
  return writeUtc(time + offsetAt(time, zone));
}

/** The date that the zone's calendars show at that instant. */
export function dateIn(dateTime: string, zone: string): string {
  return dateOf(localTime(dateTime, zone));
}

/**
 * The date-times at which the zone's clocks show `local`, earliest first. There is none if the
 * clocks skip that time, and there are two if they repeat it.
 */
export function instantsAt(local: string, zone: string): string[] {
  const shown = Date.parse(`${local}Z`);
  // A day before and a day after, the zone has the two offsets that this time could have.
  const nearby = [-1, 1].map((days) => offsetAt(shown + days * MILLISECONDS_A_DAY, zone));
  return [...new Set(nearby)]
    .map((offset) => withOffset(shown, offset))
    .filter((dateTime) => localTime(dateTime, zone) === local);
}

/** RFC 3339 cannot write an offset that has seconds, as some old ones do, so such a time is in UTC. */
function withOffset(shown: number, offset: number): string {
  if (offset % 60_000) return `${writeUtc(shown - offset)}+00:00`;
  const hoursAndMinutes = writeUtc(Math.abs(offset)).slice(11, 16);
  return `${writeUtc(shown)}${offset < 0 ? "-" : "+"}${hoursAndMinutes}`;
}
