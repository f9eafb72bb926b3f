import { request } from '../runtime/core/cells.js';
import { replyWords } from '../runtime/core/channel.js';
import { core } from '../runtime/core/core.js';
import type { DType } from '../runtime/data-type.js';
import type { NodeRecord, PartialShape } from './node.js';

/** The time of one step of a run. A step may do the work of several nodes. */
export interface ProfileEntry {
  /** The name of its first node. */
  readonly name: string;
  /** Its ops, as in `['conv2d', 'add', 'relu']`. */
  readonly ops: readonly string[];
  /** Of its result in this run; in a loop, in the first pass. */
  readonly dtype: DType;
  readonly shape: PartialShape;
  /** Summed over the passes of any loop around it. */
  readonly milliseconds: number;
}

/** The steps of the run that has just been profiled, in the order that they ran. */
export function takeProfile(caller: string, records: readonly NodeRecord[]): ProfileEntry[] {
  request(caller, () => core.takeProfile());
  const reply = replyWords();
  const entries: ProfileEntry[] = [];
  let at = 1;
  const readList = (): number[] => {
    const list = Array.from(reply.subarray(at + 1, at + 1 + reply[at]));
    at += 1 + list.length;
    return list;
  };
  for (let left = reply[0]; left > 0; left--) {
    const milliseconds = reply[at++];
    const [nodes, shape] = [readList().map((id) => records[id]), readList()];
    if (nodes.length === 0) continue;
    // An imported node is named call#call#name#op.
    const parts = nodes[0].name.split('#');
    const { type } = nodes[nodes.length - 1];
    const ops = nodes.map(({ op }) => op);
    entries.push({ name: parts.at(-2) ?? parts[0], ops, dtype: type.name, shape, milliseconds });
  }
  return entries;
}
