const QUANTITY_SUFFIXES: Record<string, number> = {
  "": 1,
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  Pi: 2 ** 50,
};
export const QUANTITY = /^(\d+(?:\.\d+)?)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|)$/;

/** The value of a Kubernetes quantity such as `500m` or `2Ti`. */
export function amountOf(quantity: string | number): number {
  const [, digits, suffix = ""] = QUANTITY.exec(String(quantity)) ?? [];
  return Number(digits) * (QUANTITY_SUFFIXES[suffix] ?? NaN);
}

/** To the thousandth, and as Kubernetes writes it back: any other spelling would show as drift. */
export function quantityOf(amount: number): string {
  const exact = Number(amount.toFixed(3));
  if (!Number.isInteger(exact)) return `${Math.round(exact * 1000)}m`;
  const suffix = (exact > 0 && ["P", "T", "G", "M", "k"].find((it) => exact % amountOf(`1${it}`) === 0)) || "";
  return `${exact / amountOf(`1${suffix}`)}${suffix}`;
}

export const mebibytes = (quantity: string | number): number => Math.floor(amountOf(quantity) / 2 ** 20);

const SECONDS_PER: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86400 };
export const DURATION = /^(\d{1,9})([smhd])$/;

/** The length of a duration such as `90d`. */
export function secondsOf(duration: string): number {
  const [, digits, unit = ""] = DURATION.exec(duration) ?? [];
  return Number(digits) * (SECONDS_PER[unit] ?? NaN);
}

export const DAY_MS = 86_400_000;

/** Fractions of cards do not add up exactly in floating point. */
export const exceeds = (amount: number, limit: number): boolean => amount > limit + 1e-6;

/** The ends of `100-199`, or twice the number. */
export function endsOf(range: string | number): [number, number] {
  const [low = NaN, high = low] = String(range).split("-").map(Number);
  return [low, high];
}

export const gibibytes = (quantity: string | number): number => Math.ceil(amountOf(quantity) / 2 ** 30);
