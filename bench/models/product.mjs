// One dense layer as a model, and beside it the same number of multiply-adds in registers alone: the processor's peak.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { modelsFolder } from './prepare.mjs';

export const PRODUCT = 'product';
const [ROWS, SIDE] = [128, 1024];
export const MULTIPLY_ADDS = ROWS * SIDE * SIDE;

const GRAPH_MODEL = {
  modelTopology: {
    node: [
      { name: 'x', op: 'Placeholder', attr: { dtype: { type: 'DT_FLOAT' } } },
      { name: 'weights', op: 'Const' },
      { name: 'y', op: 'MatMul', input: ['x', 'weights'] },
    ],
  },
  weightsManifest: [{ paths: ['weights.bin'], weights: [{ name: 'weights', dtype: 'float32', shape: [SIDE, SIDE] }] }],
};

/** Enough independent chains to hide each instruction's latency, and few enough to stay in registers. */
const CHAINS = 14;
const LANES = 4;
const UNROLLED = 4;

/** @param {(chain: number) => string} step gives a chain's next value @param {number} perPass multiply-adds */
async function peakModule(step, perPass) {
  const { default: binaryen } = await import('binaryen');
  const chains = Array.from({ length: CHAINS }, (_, chain) => chain);
  const module = binaryen.parseText(`(module (memory 1)
    (func (export "run") (local $passes i32) (local $b v128) ${chains.map((i) => `(local $x${i} v128)`).join(' ')}
      (local.set $passes (i32.const ${Math.round(MULTIPLY_ADDS / perPass / UNROLLED)}))
      (local.set $b (v128.load (i32.const 1024)))
      ${chains.map((i) => `(local.set $x${i} (v128.load (i32.const ${16 * i})))`).join(' ')}
      (loop $pass
        ${chains
          .map((i) => `(local.set $x${i} ${step(i)})`)
          .join(' ')
          .repeat(UNROLLED)}
        (br_if $pass (local.tee $passes (i32.sub (local.get $passes) (i32.const 1)))))
      ${chains.map((i) => `(v128.store (i32.const ${16 * i}) (local.get $x${i}))`).join(' ')}))`);
  return module.emitBinary();
}

export async function prepareProduct() {
  const folder = join(modelsFolder, PRODUCT);
  mkdirSync(folder, { recursive: true });
  /** @param {number} length @param {number} value */
  const filled = (length, value) => new Uint8Array(new Float32Array(length).fill(value).buffer);
  const files = {
    'model.json': JSON.stringify(GRAPH_MODEL),
    'weights.bin': filled(SIDE * SIDE, 0.5),
    'input.bin': filled(ROWS * SIDE, 1),
    'outputs.bin': '',
    'case.json': JSON.stringify({ model: 'model.json', dtype: 'float32', shape: [ROWS, SIDE], lengths: [] }),
    'fused.wasm': await peakModule(
      (i) => `(f32x4.relaxed_madd (local.get $b) (local.get $b) (local.get $x${i}))`,
      CHAINS * LANES,
    ),
    'plain.wasm': await peakModule(
      (i) => `(f32x4.${i % 2 ? 'mul' : 'add'} (local.get $x${i}) (local.get $b))`,
      (CHAINS / 2) * LANES,
    ),
  };
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(folder, name), contents);
}
