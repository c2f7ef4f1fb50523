/** Puts amounts, dates, ids and typed values into words. */

export function money(cents: number): string {
  const minimumFractionDigits = cents % 100 ? 2 : 0;
  const style = { style: "currency", currency: "USD", minimumFractionDigits } as const;
  return (cents / 100).toLocaleString("en-US", style);
}

export function day(iso: string): string {
  return new Date(iso).toLocaleDateString("en-US", { dateStyle: "long", timeZone: "UTC" });
}

/** Enough of an application's id to tell it from the others, and to read out on the phone. */
export function reference(id: string): string {
  return `${id.slice(-8, -4)}-${id.slice(-4)}`.toUpperCase();
}

/** What some boxes hold, as one line of text. A row's id is left out, since nobody typed it. */
export function inWords(value: unknown): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (!value || typeof value !== "object") return String(value ?? "");
  const typed = Object.entries(value).filter(([name]) => name !== "id");
  return typed.map(([, box]) => inWords(box)).join(" ");
}
