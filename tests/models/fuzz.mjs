// Loads and runs damaged models and graphs: node tests/models/fuzz.mjs [--seconds COUNT] [--seed INTEGER] [--trace]
import { parseArgs } from 'node:util';
import { KINDS, tryMutation } from './mutations.mjs';

const { values } = parseArgs({
  options: {
    seconds: { type: 'string', default: '120' },
    seed: { type: 'string', default: String(Date.now() % 1e9) },
    trace: { type: 'boolean' },
  },
});
const SLOW_MILLISECONDS = 2000;

console.log(`Seed ${values.seed}`);
for (const kind of KINDS) {
  const tally = { ran: 0, refused: 0, failed: 0 };
  const end = performance.now() + (1000 * values.seconds) / KINDS.length;
  for (let seed = Number(values.seed); performance.now() < end; seed++) {
    // A hang leaves only this to go by.
    if (values.trace) console.log(kind, seed);
    const start = performance.now();
    tally[await tryMutation(kind, seed).catch((error) => console.error(error) ?? 'failed')]++;
    const milliseconds = Math.round(performance.now() - start);
    if (milliseconds > SLOW_MILLISECONDS) console.error(`${kind} ${seed} took ${milliseconds} ms`);
  }
  console.log(kind, tally);
  if (tally.failed > 0) process.exitCode = 1;
}
