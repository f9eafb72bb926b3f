// What outlives a reload of this tab. A browser may refuse storage, and the page then works without it.

const PREFIX = 'tensorcast.';

export function recall(key: string): string | undefined {
  try {
    return sessionStorage.getItem(PREFIX + key) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(key: string, value: string): void {
  try {
    sessionStorage.setItem(PREFIX + key, value);
  } catch {
    // The link still holds the view that is on screen.
  }
}
