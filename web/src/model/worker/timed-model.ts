// A loaded model that can be timed without its state being touched.
import * as tf from 'tensorcast';
import type { Cost, Layer } from '../protocol.js';

/** Browsers blunt their clocks to as much as a millisecond, so quick layers are timed over many runs. */
const TIMING_MS = 40;
const MOST_TIMED_RUNS = 200;

type Feeds = Map<string, tf.Tensor>;

export class TimedModel {
  private hasRun = false;

  /** `timed` is a second copy of a model that has state, and otherwise the model itself. */
  private constructor(
    readonly model: tf.Model,
    private readonly timed: tf.Model,
    private heldBytes: number,
  ) {}

  static async load(source: tf.ModelSource, options?: tf.LoadOptions): Promise<TimedModel> {
    const before = tf.memory().numBytes;
    const model = await tf.loadModel(source, options);
    const heldBytes = tf.memory().numBytes - before;
    return new TimedModel(model, model.hasState ? await tf.loadModel(source) : model, heldBytes);
  }

  /** The model's one run. The first also packs its weights, which changes what it holds. */
  run(feeds: Feeds, signature: string | undefined): Record<string, tf.Tensor> {
    const before = tf.memory().numBytes;
    const results = this.model.run(feeds, { signature });
    const given = Object.values(results).reduce((sum, x) => sum + x.size * tf.dtypeInfo(x.dtype).bytes, 0);
    if (!this.hasRun) this.heldBytes = Math.max(0, this.heldBytes + tf.memory().numBytes - before - given);
    this.hasRun = true;
    return results;
  }

  time(feeds: Feeds, signature: string | undefined): { layers: Layer[]; cost: Cost } {
    const profile = () => {
      if (this.timed !== this.model) this.timed.resetState();
      return this.timed.profile(feeds, { signature });
    };
    if (this.timed !== this.model) profile();
    const layers = new Map<string, Layer>();
    const start = performance.now();
    let runs = 0;
    for (; runs < MOST_TIMED_RUNS && (runs === 0 || performance.now() - start < TIMING_MS); runs++) {
      for (const [step, { name, ops, dtype, shape, milliseconds }] of profile().entries()) {
        const key = `${step} ${name}`;
        layers.set(key, {
          name,
          ops: ops.join(', '),
          dtype,
          shape,
          milliseconds: (layers.get(key)?.milliseconds ?? 0) + milliseconds,
        });
      }
    }
    const averaged = [...layers.values()].map((layer) => ({ ...layer, milliseconds: layer.milliseconds / runs }));
    const milliseconds = averaged.reduce((sum, layer) => sum + layer.milliseconds, 0);
    return { layers: averaged, cost: { milliseconds, heldBytes: this.heldBytes } };
  }

  dispose(): void {
    tf.dispose([this.model, this.timed]);
  }
}
