// Fetches its plan from the address in `?collector=`, and posts the outcome there.
import { survey } from './survey.mjs';

const collector = new URLSearchParams(location.search).get('collector');

async function run() {
  const tf = await import('../../dist/index.js');
  const plan = await (await fetch(collector)).json();
  return survey(tf, plan, async (path) => (await fetch(`../../${path}`)).blob());
}

const outcome = await run().catch((error) => ({ failures: [`the page threw ${error}`], hashes: [] }));
await fetch(collector, { method: 'POST', body: JSON.stringify(outcome) });
