// A URL may hold a password and a token. Neither may reach a message or a report, which people log and share.

/** Undefined in place of the platform's error, which quotes the whole text. */
export function parseUrl(text: string | URL, base?: string | URL): URL | undefined {
  try {
    return new URL(text, base);
  } catch {
    return undefined;
  }
}

/** What a relative URL is relative to, in a page or a worker. */
export const pageAddress = (): string | undefined => globalThis.document?.baseURI ?? globalThis.location?.href;

/** A URL, or text that was meant as one, without its user, password, query and fragment. A path stays as it is. */
export function withoutSecrets(location: string): string {
  if (/^\s*data:/i.test(location)) return 'data:';
  // With a slash too few or with no scheme, a URL is taken for a path.
  const isAddress = /^\s*([a-z][a-z\d+.-]+:|\/\/)|^[^/\\]+:[^/\\]*@|\?[^/\\]*=/i.test(location);
  if (!isAddress) return location;
  const url = parseUrl(location);
  if (url?.host) return `${url.protocol}//${url.host}${url.pathname}`;
  // What does not parse may have any character in its password.
  return location.replace(/^(\s*[a-z][a-z\d+.-]+:\/+|\/\/)?.*@/is, '$1').replace(/[?#].*/s, '');
}

/** `fetch` refuses a URL with a password, so that goes in a header, unless the caller has set one. */
export function requestFor(location: URL, options: RequestInit | undefined): [url: string, options: RequestInit] {
  const url = new URL(location);
  const headers = new Headers(options?.headers);
  if ((url.username || url.password) && !headers.has('authorization')) {
    const bytes = `${url.username}:${url.password}`.replace(/%([\da-f]{2})/gi, (_, hex) =>
      String.fromCharCode(Number.parseInt(hex, 16)),
    );
    headers.set('authorization', `Basic ${btoa(bytes)}`);
  }
  url.username = url.password = '';
  return [url.href, { ...options, headers }];
}
