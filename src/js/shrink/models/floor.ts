// Decides which layers stay wider, so that every output keeps its floor in as few bytes as can be found.

/** The forms that a layer can be stored in, from the narrowest to the original, which has no error. */
export type Ladder = readonly { readonly bytes: number; readonly squaredError: number }[];

/**
 * Orders the steps up the ladders, each as its layer's index. The next is always the one that takes most noise off the
 * worst outputs for its bytes. `noise` has what each layer alone adds to each output in its narrowest form; the
 * layers' noises are taken to add up, and to fall as the weights' own error does.
 */
export function orderOfWidening(ladders: readonly Ladder[], noise: readonly (readonly number[])[]): number[] {
  const levels = ladders.map(() => 0);
  const shareAt = (layer: number, level: number): number =>
    ladders[layer][level].squaredError / ladders[layer][0].squaredError || 0;
  const order: number[] = [];
  for (;;) {
    const totals = noise[0].map((_, output) =>
      noise.reduce((sum, own, layer) => sum + own[output] * shareAt(layer, levels[layer]), 0),
    );
    let best: { layer: number; worth: number } | undefined;
    for (const [layer, level] of levels.entries()) {
      if (level === ladders[layer].length - 1) continue;
      // Each output counts by its own noise, so the worst ones decide.
      const harm = noise[layer].reduce((sum, own, output) => sum + own * totals[output] ** 2, 0);
      const cost = Math.max(1, ladders[layer][level + 1].bytes - ladders[layer][level].bytes);
      const worth = (harm * (shareAt(layer, level) - shareAt(layer, level + 1))) / cost;
      if (!best || worth > best.worth) best = { layer, worth };
    }
    if (!best) return order;
    order.push(best.layer);
    levels[best.layer]++;
  }
}

export function levelsAfter(steps: readonly number[], layers: number): number[] {
  const levels = new Array<number>(layers).fill(0);
  for (const layer of steps) levels[layer]++;
  return levels;
}

/** The fewest steps that a bisection finds to be enough. None at all are too few, and all give the original. */
export async function fewestSteps(count: number, isEnough: (steps: number) => Promise<boolean>): Promise<number> {
  let [tooFew, enough] = [0, count];
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (await isEnough(middle)) enough = middle;
    else tooFew = middle;
  }
  return enough;
}
