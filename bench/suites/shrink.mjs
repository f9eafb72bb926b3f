// What shrinking a model costs and gives. Each row has a process of its own, so that its peak memory is its own.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { byteSize, duration, figure, table, verdict } from '../lib/format.mjs';
import { modelsFolder, prepareModels } from '../models/prepare.mjs';

const TRIAL = fileURLToPath(new URL('./shrink-trial.mjs', import.meta.url));
const MODELS = ['posenet', 'selfie', 'facemesh', 'movenet-lightning', 'MobileNetV2', 'ResNet50'];
/** @type {Record<string, { seconds: number, bytes?: number } | undefined>} */
const LIMITS = { MobileNetV2: { seconds: 60 }, ResNet50: { seconds: 600, bytes: 2e9 } };

/** @type {import('../lib/suite.js').Suite} */
export async function run({ wants }) {
  const names = MODELS.filter(wants);
  // Any graph model brings the package that has them all.
  prepareModels(['selfie', ...names.filter((name) => LIMITS[name])]);
  const rows = [];
  const targets = [];
  for (const name of names) {
    const limit = LIMITS[name];
    const path = join(modelsFolder, limit ? `${name}/saved` : `package/models/${name}.json`);
    for (const to of ['', 'int8', 'int4']) {
      const row = JSON.parse(execFileSync(process.execPath, [TRIAL, path, to], { encoding: 'utf8' }));
      const shrunk = to ? [`${figure(row.snrDb)} dB`, `${row.kept} of ${row.layers}`] : ['', ''];
      const cost = to ? `${duration(1e9 * row.seconds)}, ${byteSize(row.peakBytes)}` : '';
      const title = { '': 'as published', int4: 'int4, blocks of 32' }[to] ?? to;
      rows.push([
        to ? '' : name,
        title,
        byteSize(row.bytes),
        ...shrunk,
        duration(row.runNanoseconds),
        byteSize(row.heldBytes),
        cost,
      ]);
      const isMet = row.seconds < (limit?.seconds ?? 0) && row.peakBytes < (limit?.bytes ?? Infinity);
      if (limit && to)
        targets.push([
          `${name}, ${to}`,
          verdict(`${limit.seconds} s${limit.bytes ? ` and ${byteSize(limit.bytes)}` : ''}`, isMet),
        ]);
    }
  }
  const headings = [
    'Model',
    'Weights',
    'Files',
    'Worst output',
    'Layers kept wider',
    'A run',
    'Memory',
    'Shrinking takes',
  ];
  return {
    page: 'shrinking.md',
    sections: { shrink: table(headings, rows) },
    details: table(['Shrinking', 'Target'], targets),
  };
}
