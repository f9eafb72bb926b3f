// Runs cases from any folder, such as those of another seed: node tests/functions/run.mjs [FOLDER]
import { check, MODES, needsSizes, readCases } from './check.mjs';

const cases = ['calls', 'options'].flatMap((suite) => readCases(suite, process.argv[2]));
for (const mode of MODES) {
  const chosen = cases.filter((testCase) => mode !== 'ranks' || !needsSizes(testCase));
  let failed = 0;
  for (const testCase of chosen) {
    let problem;
    try {
      problem = check(testCase, mode);
    } catch (error) {
      problem = `threw ${error}`;
    }
    if (problem === undefined) continue;
    failed++;
    console.log(`${testCase.id}: ${problem}`);
  }
  console.log(`${mode}: ${chosen.length - failed} passed, ${failed} failed`);
  if (failed > 0) process.exitCode = 1;
}
