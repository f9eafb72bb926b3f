// For each op with a gradient rule, calls that are smooth near their inputs. `size` draws the length of an axis.
import { bind, bindAll } from '../../dist/modules/graph/dispatch/bind.js';

const POSITIVE = [0.3, 2];
const UNIT = [-0.8, 0.8];

/** `shapes` gives the inputs' shapes, and `apply` one result or several. */
const call = (shapes, apply, options) => ({ shapes, apply, ...options });
const op =
  (name, settings = [], attributes = {}) =>
  (...inputs) =>
    bindAll(name, [...inputs, ...settings], attributes);
const one = (size) => [[size(), size()]];
const cube = (size) => [[size(), size(), size()]];
const fixed =
  (...shapes) =>
  () =>
    shapes;

const broadcast = (count) => (size) => {
  const full = [size(), size(), size()];
  return Array.from({ length: count }, () => full.map((length) => (size() === 1 ? 1 : length)).slice(size() - 1));
};

/** The same call on complex numbers, where the op takes them. */
const alsoComplex = (...calls) => [...calls, ...calls.map((real) => ({ ...real, complex: true }))];

function elementwise(names, shapes, options, widen = (only) => [only]) {
  return Object.fromEntries(names.split(' ').map((name) => [name, widen(call(shapes, op(name), options))]));
}

const ELEMENTWISE = {
  ...elementwise('negative square exp expm1 sin cos sinh cosh abs sign', one, {}, alsoComplex),
  ...elementwise('identity real imag conj angle', one, {}, alsoComplex),
  ...elementwise('sqrt rsqrt reciprocal log log1p', one, { range: POSITIVE }, alsoComplex),
  ...elementwise('tan asin acos atan asinh atanh tanh sigmoid', one, { range: UNIT }, alsoComplex),
  ...elementwise('acosh', one, { range: [1.2, 3] }, alsoComplex),
  ...elementwise('erf erfc softplus softsign relu elu selu checkNumerics', one),
  ...elementwise('relu6', one, { range: [-3, 9] }),
  ...elementwise('add subtract multiply multiplyNoNan squaredDifference', broadcast(2), {}, alsoComplex),
  ...elementwise('divide divideNoNan pow xdivy xlogy xlog1py', broadcast(2), { range: POSITIVE }, alsoComplex),
  ...elementwise('floorMod truncateMod atan2 leakyRelu maximum minimum complex', broadcast(2)),
  ...elementwise('clipByValue', broadcast(3)),
  where: [call(broadcast(2), (x, y) => bind('where', [bind('less', [x, 0]), x, y]))],
  cast: [
    call(one, op('cast', [], { dtype: 'complex128' })),
    call(one, op('cast', [], { dtype: 'float64' }), { complex: true }),
  ],
  saturateCast: [call(one, op('saturateCast', [], { dtype: 'float64' }))],
  stochasticCast: [call(one, op('stochasticCast', [[1, 2]], { dtype: 'float64' }))],
};

const reduction = (name, widen = (...calls) => calls) =>
  widen(
    call(cube, op(name)),
    call(cube, op(name, [[2, 0]])),
    call(cube, op(name, [-2], { keepDims: true })),
    call(cube, (x) => bind(name, [x, bind('subtract', [bind('rank', [x]), 2])])),
  );
const running = (name) =>
  alsoComplex(
    call(cube, op(name, [1])),
    call(cube, op(name, [-1], { exclusive: true })),
    call(cube, op(name, [0], { exclusive: true, reverse: true })),
  );

const REDUCTIONS = {
  reduceSum: reduction('reduceSum', alsoComplex),
  reduceMean: reduction('reduceMean', alsoComplex),
  reduceProd: reduction('reduceProd', alsoComplex),
  reduceMax: reduction('reduceMax'),
  reduceMin: reduction('reduceMin'),
  cumsum: running('cumsum'),
  cumprod: running('cumprod'),
  softmax: [call(cube, op('softmax', [-1])), call(cube, op('softmax', [0]))],
};

const block = fixed([3, 4, 2]);
const pairs = (...numbers) => numbers.flatMap((first, i) => (i % 2 ? [] : [[first, numbers[i + 1]]]));
const MOVEMENT = {
  ensureShape: [call(one, op('ensureShape', [], { shape: [-1, -1] }))],
  reshape: [call(cube, op('reshape', [[-1]]))],
  expandDims: [call(one, op('expandDims', [1]))],
  squeeze: [call((size) => [[size(), 1]], op('squeeze', [], { axes: [1] }))],
  transpose: [call(cube, op('transpose')), call(cube, op('transpose', [[1, 2, 0]]))],
  broadcastTo: [call(fixed([3, 1]), op('broadcastTo', [[2, 3, 4]]))],
  fill: [call(fixed([]), op('fill', [[2, 3]]))],
  concat: [
    call(
      (size) => [
        [2, size()],
        [2, size()],
        [2, size()],
      ],
      op('concat', [-1]),
    ),
  ],
  stack: [call(fixed([2, 3], [2, 3]), op('stack', [], { axis: -2 }))],
  split: [
    call(block, op('split', [1], { count: 2 })),
    call(block, (x) => bindAll('split', [x, 0, [1, -1]], { count: 2 })[1]),
  ],
  unstack: [call(block, (x) => bindAll('unstack', [x], { count: 4, axis: 1 }).slice(1, 3))],
  slice: [
    call(
      block,
      op('slice', [
        [1, 1, 0],
        [2, -1, 1],
      ]),
    ),
  ],
  stridedSlice: [
    call(
      block,
      op(
        'stridedSlice',
        [
          [2, 1],
          [0, 4],
          [-1, 2],
        ],
        { endMask: 1 },
      ),
    ),
  ],
  pad: [call((size) => [[size(), size()], []], op('pad', [pairs(1, 0, 2, 1)]))],
  mirrorPad: ['REFLECT', 'SYMMETRIC'].map((mode) =>
    call(fixed([3, 4]), op('mirrorPad', [0, pairs(1, 2, 2, 0)], { mode })),
  ),
  tile: [call(one, op('tile', [[2, 3]]))],
  roll: [
    call(
      cube,
      op('roll', [
        [1, -2],
        [0, 2],
      ]),
    ),
  ],
  reverse: [call(cube, op('reverse', [[0, -1]]))],
  reverseSequence: [call(block, op('reverseSequence', [[4, 2, 3]], { seqAxis: 1, batchAxis: 0 }))],
  bandPart: [call(cube, op('bandPart', [0, 1]))],
  matrixDiag: [call((size) => [[size(), size()], []], op('matrixDiag', [1, -1, -1]))],
  matrixDiagPart: [call(fixed([2, 3, 4], []), op('matrixDiagPart', [[-1, 1]]))],
  spaceToDepth: [call(fixed([1, 4, 2, 2]), op('spaceToDepth', [], { blockSize: 2 }))],
  depthToSpace: [call(fixed([1, 2, 1, 8]), op('depthToSpace', [], { blockSize: 2 }))],
  spaceToBatch: [call(fixed([2, 3, 2]), op('spaceToBatch', [[2], pairs(1, 0)]))],
  batchToSpace: [call(fixed([4, 2, 2]), op('batchToSpace', [[2], pairs(0, 1)]))],
};

const rows = (size) => [[5, size()]];
const unsorted = (name) => [call(rows, op(name, [[2, 0, -1, 2, 0], 4]))];
const sorted = (name) => [call(rows, op(name, [[0, 0, 2, 2, 2]]))];
const longs = (values) => bind('cast', [values], { dtype: 'int64' });
const sparse = (name) => (values, fallback) =>
  bindAll(name, [values, fallback, longs(pairs(0, 1, 2, 0, 2, 2)), longs([3, 3])]);
const INDEXING = {
  gather: [
    call(block, op('gather', [pairs(2, 0, 2, 1), 0])),
    call(block, op('gather', [[3, 3, 0], -2])),
    call(block, op('gather', [pairs(1, 1, 0, 3, 2, 1), 1], { batchDims: 1 })),
  ],
  gatherNd: [
    call(block, op('gatherNd', [pairs(1, 1, 0, 3, 1, 1)])),
    call(block, op('gatherNd', [[[1], [0], [1]]], { batchDims: 1 })),
  ],
  scatterAdd: [call(fixed([3, 2], [3, 2]), op('scatterAdd', [[[2], [0], [2]]]))],
  scatterUpdate: [call(fixed([3, 2], [2, 2]), op('scatterUpdate', [[[2], [0]]]))],
  topK: [call(rows, op('topK', [1])), call(fixed([5]), op('topK', [3], { ascending: true }))],
  oneHot: [call(fixed([], []), op('oneHot', [[0, 2, -1], 3]))],
  sparseToDense: [call(fixed([3], []), sparse('sparseToDense'))],
  'sparse.scatter': [call(fixed([3], []), sparse('sparse.scatter'))],
  'sparse.fillEmptyRows': [call(fixed([3], []), sparse('sparse.fillEmptyRows'))],
  'ragged.toDense': [
    call(fixed([4], []), (...inputs) =>
      bind('ragged.toDense', [...inputs, longs([3, 2]), longs([0, 3, 3, 4])], { partitions: [2] }),
    ),
  ],
  unsortedSegmentSum: unsorted('unsortedSegmentSum'),
  unsortedSegmentProd: alsoComplex(...unsorted('unsortedSegmentProd')),
  // An empty segment holds the least or greatest float, which would swamp the differences.
  unsortedSegmentMax: [call(rows, op('unsortedSegmentMax', [[1, 0, -1, 1, 0], 2]))],
  unsortedSegmentMin: [call(rows, op('unsortedSegmentMin', [[1, 0, -1, 1, 0], 2]))],
  segmentSum: sorted('segmentSum'),
  segmentMean: sorted('segmentMean'),
  segmentMax: sorted('segmentMax'),
  segmentMin: sorted('segmentMin'),
};

const matmul = (transposeA, transposeB) =>
  call(
    (size) => {
      const [m, k, n] = [size(), size(), size()];
      const batches = broadcast(2)(size).map((shape) => shape.slice(1));
      return [
        [...batches[0], ...(transposeA ? [k, m] : [m, k])],
        [...batches[1], ...(transposeB ? [n, k] : [k, n])],
      ];
    },
    op('matmul', [], { transposeA, transposeB }),
  );
const einsum = (equation, ...shapes) => call(fixed(...shapes), op('einsum', [], { equation }));
const PRODUCTS = {
  matmul: alsoComplex(matmul(false, false), matmul(true, false), matmul(false, true), matmul(true, true)),
  einsum: alsoComplex(
    einsum('ij,jk,kl->li', [2, 3], [3, 4], [4, 2]),
    einsum('ab,cd->a', [2, 3], [4, 2]),
    einsum('iij,j->i', [3, 3, 2], [2]),
    einsum('ii->', [3, 3]),
    einsum('i->ii', [3]),
    einsum('a...b,...b,b->...a', [2, 3, 4], [2, 1, 4], [4]),
  ),
};

const window = [
  [1, 2, 3, 1],
  [1, 2, 1, 1],
];
const images = (size) => [[size(), 4, 5, size()]];
const SAME = { padding: 'SAME' };
const STRIDED = { ...SAME, strides: [2, 1] };
/** These ops compute in float32. */
const SINGLE = { dtype: 'float32' };
const resizings = [{}, { alignCorners: true }, { halfPixelCenters: true }];
const cropping = (method) => (image, boxes) =>
  bind(
    'cropAndResize',
    [
      image,
      boxes ?? [
        [-0.2, 0.1, 0.9, 0.7],
        [0.8, 0.2, 0.1, 1],
      ],
      [1, 0],
      [3, 2],
    ],
    { method },
  );
const LAYERS = {
  conv2d: [
    call(fixed([2, 5, 4, 2], [3, 2, 2, 3]), op('conv2d', [], STRIDED)),
    call(fixed([1, 5, 5, 4], [2, 2, 2, 6]), op('conv2d', [], { dilations: [2, 1] })),
    call(
      fixed([1, 4, 4, 3], [2, 3, 3, 2]),
      op('conv2d', [], { depthwise: true, padding: 'EXPLICIT', explicitPadding: [1, 0, 2, 1] }),
    ),
  ],
  'conv2d.inputGradient': [
    call(fixed([2, 3, 4, 3], [3, 2, 2, 3]), op('conv2d.inputGradient', [[2, 5, 4, 2]], STRIDED)),
  ],
  'conv2d.filterGradient': [
    call(fixed([2, 5, 4, 2], [2, 3, 4, 3]), op('conv2d.filterGradient', [[3, 2, 2, 3]], STRIDED)),
  ],
  maxPool: [call(images, op('maxPool', window)), call(images, op('maxPool', window, SAME))],
  'maxPool.gradient': [call(fixed([1, 4, 5, 2], [1, 2, 3, 2]), op('maxPool.gradient', window))],
  'maxPool.take': [call(fixed([1, 4, 5, 2], [1, 4, 5, 2]), op('maxPool.take', window))],
  avgPool: [call(images, op('avgPool', window)), call(images, op('avgPool', window, SAME))],
  'avgPool.gradient': [call(fixed([1, 2, 3, 2]), op('avgPool.gradient', [...window, [1, 4, 5, 2]]))],
  sumNeighbors: [call(images, op('sumNeighbors', [], { radius: 1 }), SINGLE)],
  resize: resizings.flatMap((grid) =>
    ['bilinear', 'bicubic'].map((method) => call(images, op('resize', [[7, 3]], { method, ...grid }), SINGLE)),
  ),
  bandedProduct: [1, 2].map((axis) =>
    call(
      fixed([2, 3, 3, 2]),
      op(
        'bandedProduct',
        [
          [
            [0.5, 2, 7],
            [3, -1, 0.25],
          ],
          [
            [true, true, false],
            [false, true, true],
          ],
        ],
        { axis },
      ),
      SINGLE,
    ),
  ),
  resizeNearest: resizings.map((grid) => call(images, op('resizeNearest', [[7, 3]], grid))),
  'resize.gradient': ['nearest', 'bilinear'].map((method) =>
    call(fixed([1, 4, 5, 2]), op('resize.gradient', [[1, 3, 7, 2]], { method }), SINGLE),
  ),
  cropAndResize: [
    call(fixed([2, 4, 5, 2]), cropping('bilinear'), SINGLE),
    call(fixed([2, 4, 5, 2]), cropping('nearest'), SINGLE),
    // Images of four pixels have no kinks inside.
    call(fixed([2, 2, 2, 3], [2, 4]), cropping('bilinear'), { ...SINGLE, range: [0.2, 0.8] }),
  ],
};

const signal = (size) => [[size(), 5]];
const SIGNALS = {
  fft: [call(signal, op('fft'), { complex: true })],
  ifft: [call(signal, op('ifft'), { complex: true })],
  rfft: [4, 5, 8].map((length) => call(signal, op('rfft', [length]))),
  irfft: [5, 8, 9, 12].map((length) => call(signal, op('irfft', [length]), { complex: true })),
};

const parameters = fixed([3], []);
/** The same draws every time, eagerly and in each new session. */
const drawn =
  (name) =>
  (...inputs) => {
    const source =
      'graph' in inputs[0] ? { key: 1, stream: 2 } : { state: { keyLow: 1, keyHigh: 0, stream: 2, blocksUsed: 0 } };
    return bind(name, [...inputs, [2, 3]], source);
  };
const CREATION = {
  range: [
    call(fixed([], []), (start, delta) =>
      bind('range', [start, bind('add', [start, bind('multiply', [delta, 3.5])]), delta]),
    ),
  ],
  linSpace: [call(fixed([], []), op('linSpace', [4])), call(fixed([], []), op('linSpace', [1]))],
};
for (const name of ['Uniform', 'Normal', 'TruncatedNormal']) {
  const [stateless, stateful] = [`random.stateless${name}`, `random.${name[0].toLowerCase()}${name.slice(1)}`];
  CREATION[stateless] = [
    call(
      parameters,
      op(stateless, [
        [2, 3],
        [1, 2],
      ]),
    ),
  ];
  CREATION[stateful] = [call(parameters, drawn(stateful))];
}

const listOf = (x) => bind('list.fromTensor', [x, -1]);
const DOUBLES = { dtype: 'float64' };
const stacked = (list) => bind('list.stack', [list, -1], DOUBLES);

const LISTS = {
  'list.fromTensor': [call(one, (x) => stacked(listOf(x)))],
  'list.stack': [call(cube, (x) => stacked(listOf(x)))],
  'list.push': [call(fixed([2, 3], [3]), (x, row) => stacked(bind('list.push', [listOf(x), row])))],
  'list.pop': [
    call(fixed([3, 2]), (x) => bindAll('list.pop', [listOf(x), -1], DOUBLES)[1]),
    call(fixed([3, 2]), (x) => stacked(bindAll('list.pop', [listOf(x), -1], DOUBLES)[0])),
  ],
  'list.get': [call(fixed([3, 2]), (x) => bind('list.get', [listOf(x), 1, -1], DOUBLES))],
  'list.gather': [call(fixed([3, 2]), (x) => bind('list.gather', [listOf(x), [2, 0, 2], -1], DOUBLES))],
  'list.scatter': [call(fixed([3, 2], [2, 2]), (x, rows) => stacked(bind('list.scatter', [listOf(x), rows, [2, 0]])))],
  'list.set': [call(fixed([3, 2], [2]), (x, row) => stacked(bind('list.set', [listOf(x), 1, row])))],
  'list.add': [call(fixed([3, 2], [3, 2]), (x, y) => stacked(bind('list.add', [listOf(x), listOf(y)])))],
};

/** Far from singular. */
const dominant = (x) => bind('add', [x, bind('multiply', [bind('bandPart', [bind('onesLike', [x]), 0, 0]), 7])]);
const gram = (x) => bind('matmul', [x, bind('conj', [x])], { transposeB: true });
const MATRICES = {
  matrixSolve: ['whole', 'lower', 'upper'].flatMap((part) =>
    alsoComplex(call(fixed([2, 3, 3], [2, 3, 2]), (a, b) => bind('matrixSolve', [dominant(a), b], { part }))),
  ),
  cholesky: alsoComplex(call(fixed([2, 3, 3]), (x) => bind('cholesky', [dominant(gram(x))]))),
  matrixDeterminant: alsoComplex(call(fixed([2, 2, 2]), (x) => bindAll('matrixDeterminant', [dominant(x)]))),
  dilation2d: [
    call(fixed([2, 5, 4, 2], [2, 3, 2]), op('dilation2d', [], { strides: [2, 1], dilations: [2, 1], padding: 'SAME' })),
  ],
};

export const CASES = {
  ...LISTS,
  ...MATRICES,
  ...ELEMENTWISE,
  ...REDUCTIONS,
  ...MOVEMENT,
  ...INDEXING,
  ...PRODUCTS,
  ...LAYERS,
  ...SIGNALS,
  ...CREATION,
};
