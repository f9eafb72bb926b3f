import { request } from '../runtime/cells.js';
import { replyWords } from '../runtime/channel.js';
import { core } from '../runtime/core.js';
import type { NodeRecord } from './node.js';

/** The time of one step of a run. A step may do the work of several nodes. */
export interface ProfileEntry {
  /** The name of its first node. */
  readonly name: string;
  /** Its ops, as in `['conv2d', 'add', 'relu']`. */
  readonly ops: readonly string[];
  /** Summed over the passes of any loop around it. */
  readonly milliseconds: number;
}

/** The steps of the run that has just been profiled, in the order that they ran. */
export function takeProfile(caller: string, records: readonly NodeRecord[]): ProfileEntry[] {
  request(caller, () => core.takeProfile());
  const reply = replyWords();
  const entries: ProfileEntry[] = [];
  for (let at = 1, left = reply[0]; left > 0; left--, at += 2 + reply[at + 1]) {
    const nodes = Array.from(reply.subarray(at + 2, at + 2 + reply[at + 1]), (id) => records[id]);
    if (nodes.length === 0) continue;
    entries.push({ name: nodes[0].name.split('#')[0], ops: nodes.map(({ op }) => op), milliseconds: reply[at] });
  }
  return entries;
}
