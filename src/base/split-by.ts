/** `Map.groupBy`, which Node 20 lacks. */
export function splitBy<T>(items: readonly T[], key: (item: T) => string): Map<string, T[]> {
  const parts = new Map<string, T[]>();
  for (const item of items) {
    const name = key(item);
    if (!parts.get(name)?.push(item)) parts.set(name, [item]);
  }
  return parts;
}
