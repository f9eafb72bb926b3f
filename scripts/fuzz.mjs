// Feeds damaged files to the three readers: node scripts/fuzz.mjs [--seconds COUNT] [--seed INTEGER]
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { loadsOrIsRefused, READERS } from '../tests/files/mutations.mjs';

const { values } = parseArgs({
  options: { seconds: { type: 'string', default: '120' }, seed: { type: 'string', default: String(Date.now() | 0) } },
});
const [seconds, seed] = [Number(values.seconds), Number(values.seed)];
if (!(seconds > 0) || !Number.isInteger(seed)) throw new Error('--seconds must be above 0, and --seed a whole number');

console.log(`Seed ${seed}`);
for (const reader of READERS) {
  const tally = { loaded: 0, refused: 0, slowest: 0 };
  const property = loadsOrIsRefused(reader, (outcome, milliseconds) => {
    tally[outcome]++;
    tally.slowest = Math.max(tally.slowest, milliseconds);
  });
  const result = fc.check(property, {
    seed,
    numRuns: Infinity,
    interruptAfterTimeLimit: (1000 * seconds) / READERS.length,
  });
  console.log(
    `${reader}: ${tally.loaded} loaded, ${tally.refused} refused, the slowest in ${tally.slowest.toFixed(0)} ms`,
  );
  if (result.failed) {
    console.error(fc.defaultReportMessage(result), result.errorInstance);
    process.exitCode = 1;
  }
}
