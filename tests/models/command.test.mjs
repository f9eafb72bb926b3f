import { cpSync } from 'node:fs';
import { zipSync } from 'fflate';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { workspace } from '../cli/support.mjs';
import { graphDef, input, node } from './proto.mjs';
import { foreignFiles, models, readSample } from './support.mjs';

const zipped = (id) => zipSync(Object.fromEntries(models[id].files));

function withSample(files) {
  const space = workspace({ 'digit.npy': readSample('digit.npy'), ...files });
  cpSync(new URL('../../samples/digits-cnn', import.meta.url), space.path('digits'), { recursive: true });
  return space;
}

test('inspect lists signatures, inputs, outputs and the size', () => {
  const { run, json } = withSample();
  const { stdout } = run('inspect digits');
  expect(stdout).toMatch(/^SavedModel, \d+\.\d kB\n/);
  expect(stdout).toMatch(
    /signature serving_default \(default\)\n.*\n +input +image +float32 +\[null, 8, 8, 1\]\n +output +scores/,
  );
  expect(stdout).toContain('unsupported ops: none');
  expect(json('inspect digits/saved_model.pb').outputs).toEqual([
    { name: 'scores', dtype: 'float32', shape: [null, 10] },
  ]);
});

test('inspect describes a model that cannot run, and keeps its names from steering the terminal', () => {
  const graph = graphDef([input('\x1b[2Jx'), node('a', 'Qr', ['\x1b[2Jx']), node('y', 'Svd', ['a'])]);
  const { run, json, refuses } = workspace({
    graph,
    'partly.zip': zipped('module/partly-unsupported'),
    'model.onnx': foreignFiles.get('model.onnx'),
    'graph.pb': graph,
  });
  const { stdout } = run('inspect graph.pb');
  expect(stdout).toContain('\\u001b[2Jx');
  expect(stdout).toContain('unsupported ops: Qr, Svd');
  expect(json('inspect partly.zip')).toMatchObject({
    unsupportedOps: ['BesselI0e', 'Digamma'],
    signatures: { serving_default: { unsupportedOps: [] } },
  });
  refuses('run graph', /Qr, Svd/);
  refuses('inspect model.onnx', /ONNX.*model\.export/);
});

test('run prints the outputs, or writes them', () => {
  const { run, json, read, refuses } = withSample();
  expect(run('run digits --input image=digit.npy').stdout).toMatch(/^scores:\n.*float32/s);
  const [scores] = json('run digits --input digit.npy').outputs.scores.values;
  expect(scores.indexOf(Math.max(...scores))).toBe(5);
  expect(run('run digits -i digit.npy --output out.npz').stdout).toBe('scores: float32 [1, 10]\nwrote out.npz\n');
  expect(tf.readNpz(read('out.npz')).get('scores').toArray()).toEqual([scores]);
  refuses('run digits -i digit.npy -o out.npz', /--force/);
  refuses('run digits -i digit.npy -o digit.npy --force', /never overwritten/);
  refuses('run digits -i digit.npy -o out.txt', /must end in/);
});

test('run --profile says where the time goes', () => {
  const { run, json } = withSample();
  expect(run('run digits -i digit.npy --profile').stdout).toMatch(/^ops +steps +ms +share\n(.*\n)*conv2d.*%$/m);
  expect(json('run digits -i digit.npy --profile').profile.filter(({ ops }) => ops.includes('conv2d'))).toHaveLength(2);
});

test('run takes values, archives and the bytes of a file', () => {
  const files = {
    'counter.zip': zipped('module/counter'),
    'words.zip': zipped('module/vocabulary'),
    'collatz.zip': zipped('module/collatz'),
  };
  const { json, refuses } = workspace({
    ...files,
    'word.txt': 'dog',
    'in.npz': tf.writeNpz({ x: Float32Array.of(2) }),
  });
  expect(json('run counter.zip --signature drain --fetch after --value x=[3]').outputs).toEqual({
    after: { dtype: 'float32', shape: [], values: -2 },
  });
  expect(json('run counter.zip --input in.npz').outputs.after.values).toBe(5);
  expect(json('run words.zip --input words=word.txt').outputs).toMatchObject({
    ids: { values: [2] },
    names: { values: ['third'] },
  });
  refuses('run words.zip --input word.txt -o out.npz', /strings of "names"/);
  refuses('run collatz.zip --value 0 --max-iterations 99', /maxIterations/);
});

test('run explains a wrong input', () => {
  const { refuses } = withSample({
    'flat.npy': tf.writeNpy(tf.zeros([8, 8, 1])),
    'page.npy': '<html>Not found</html>',
  });
  refuses('run digits', /'image'.*was not fed/);
  refuses('run digits --input picture=digit.npy', /the inputs are 'image'/);
  refuses('run digits --input flat.npy', /lacks a batch axis/);
  refuses('run digits --input absent.npy', /cannot read absent\.npy/);
  refuses('run digits --input page.npy', /page\.npy: .*HTML/);
  refuses('run digits --value image=[1,', /not JSON/);
  refuses('run absent', /"absent".*no such file/);
});
