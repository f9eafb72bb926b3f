const READS_AHEAD = 2;

/** Marks a promise as one that is awaited later, or never if something else fails first. */
export function inBackground<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

/** Loads items in order, a few ahead of their use, so that reading overlaps computing. */
export async function* readAhead<Item, Loaded>(
  items: Iterable<Item>,
  load: (item: Item) => Promise<Loaded>,
): AsyncGenerator<[Item, Loaded]> {
  const queue: Promise<[Item, Loaded]>[] = [];
  for (const item of items) {
    queue.push(inBackground(load(item).then((loaded) => [item, loaded])));
    if (queue.length > READS_AHEAD) yield* queue.splice(0, 1);
  }
  yield* queue;
}
