/** Reads a file in Node, and fetches it in a page. @param {string} location @returns {Promise<Uint8Array<ArrayBuffer>>} */
export async function readBytes(location) {
  if (location.startsWith('http')) return new Uint8Array(await (await fetch(location)).arrayBuffer());
  const { buffer, byteOffset, length } = process.getBuiltinModule('node:fs').readFileSync(location);
  return new Uint8Array(buffer, byteOffset, length);
}

/** @param {string} location */
export const readJson = async (location) => JSON.parse(new TextDecoder().decode(await readBytes(location)));
