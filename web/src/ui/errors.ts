export const NOT_LOADED = 'Part of the playground could not be downloaded. Check your connection, and reload the page.';

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What went wrong with a file, without the name of a function that the user never called. */
export function causeOf(error: unknown): string {
  if (error instanceof DOMException && ['NotReadableError', 'NotFoundError'].includes(error.name)) {
    return 'it could not be read. It may be a folder, or have changed since you chose it; choose it again.';
  }
  return error instanceof Error && 'detail' in error ? String(error.detail) : messageOf(error);
}
