import { refuse } from '../errors.js';
import { beginCall, request } from '../runtime/cells.js';
import { words } from '../runtime/channel.js';

const forgotten = new FinalizationRegistry<() => void>((destroy) => destroy());

/** Owns an object in the core, until it is disposed or collected. */
export class Handle {
  private address: number;

  constructor(
    private readonly noun: 'Graph' | 'Session',
    create: () => number,
    private readonly destroy: (address: number) => void,
  ) {
    beginCall();
    request(noun, create);
    this.address = words()[0];
    forgotten.register(this, destroy.bind(undefined, this.address), this);
  }

  addressFor(caller: string): number {
    const noun = this.noun.toLowerCase();
    return this.address || refuse('DISPOSED', caller, `the ${noun} was disposed; make a new one`);
  }

  dispose(): void {
    if (this.address === 0) return;
    forgotten.unregister(this);
    this.destroy(this.address);
    this.address = 0;
  }
}
