// Runs every case, eagerly and in a graph, both here and in a browser.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import * as tf from 'tensorcast';
import { serveFolder } from '../support/browser.mjs';
import { casesFolder, suitesIn } from './suites.mjs';
import { sha256, survey } from './survey.mjs';

const PATIENCE_MS = 300_000;
const plan = [false, true].flatMap((graph) => suitesIn(casesFolder, { graph }).map((suite) => ({ suite, graph })));

let here;
function surveyHere() {
  here ??= survey(tf, plan, async (path) => new Blob([await readFile(new URL(`../../${path}`, import.meta.url))]));
  return here;
}

async function surveyInBrowser(open) {
  const site = await serveFolder(fileURLToPath(new URL('../..', import.meta.url)));
  const collector = createServer(async (request, response) => {
    if (request.url !== '/') return response.writeHead(404).end();
    if (request.method === 'POST') collector.emit('outcome', await json(request));
    response.writeHead(200, { 'Access-Control-Allow-Origin': '*' }).end(JSON.stringify(plan));
  });
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  const { port } = collector.address();
  let close;
  try {
    const arrival = once(collector, 'outcome', { signal: AbortSignal.timeout(PATIENCE_MS) });
    close = await open(`${site.url}tests/conformance/page.html?collector=http://127.0.0.1:${port}/`, port);
    return (await arrival)[0];
  } finally {
    await close?.();
    collector.close().closeAllConnections();
    await site.close();
  }
}

/**
 * `open(url, port)` shows the page in a browser, and gives a function that closes it. `port` is of a local server
 * that refuses to act as a proxy. Gives the browser's failures, the results whose bits are not Node's, and one hash
 * of all results for each side.
 */
export async function compareWithNode(open) {
  const browser = await surveyInBrowser(open);
  const node = await surveyHere();
  return {
    count: node.hashes.length,
    failures: browser.failures,
    different: node.hashes.filter((line, i) => line !== browser.hashes[i]),
    browserHash: await sha256(browser.hashes.join()),
    nodeHash: await sha256(node.hashes.join()),
  };
}
