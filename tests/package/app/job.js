/** The main job, whichever way the functions were loaded: scale, round stochastically, and pass through a file. */
export function job({ constant, divide, onesLike, readNpy, size, stochasticCast, writeNpy }) {
  const a = constant([
    [10, 20, 30],
    [40, 50, 60],
  ]);
  const scaled = divide(a, size(a));
  const rounded = readNpy(writeNpy(stochasticCast(scaled, 'int8', { seed: [1, 2] })));
  let refusal;
  try {
    onesLike(a, 7);
  } catch (error) {
    refusal = error.code;
  }
  return JSON.stringify({
    dtypes: [onesLike(a, 5).dtype, scaled.dtype, rounded.dtype],
    rounded: rounded.toArray(),
    refusal,
  });
}
