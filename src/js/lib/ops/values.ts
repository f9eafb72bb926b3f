// Ops on lists, tables and strings. An `element` is the shape of the items of a list.
import type { AttributesOf as Of } from '../../graph/dispatch/attributes.js';
import { type Arg, bind, bindAll, type Value } from '../../graph/dispatch/bind.js';

export const listReserve = (element: Arg, length: Arg, most?: Arg, attrs?: Of<'list.reserve'>): Value =>
  bind('list.reserve', most === undefined ? [element, length] : [element, length, most], attrs);
export const listFromTensor = (x: Arg, element: Arg): Value => bind('list.fromTensor', [x, element]);
export const listZerosLike = (list: Arg): Value => bind('list.zerosLike', [list]);
export const listLength = (list: Arg): Value => bind('list.length', [list]);
export const listElementShape = (list: Arg): Value => bind('list.elementShape', [list]);
export const listGet = (list: Arg, index: Arg, element: Arg, attrs?: Of<'list.get'>): Value =>
  bind('list.get', [list, index, element], attrs);
export const listSet = (list: Arg, index: Arg, item: Arg, attrs?: Of<'list.set'>): Value =>
  bind('list.set', [list, index, item], attrs);
export const listPush = (list: Arg, item: Arg): Value => bind('list.push', [list, item]);
export const listPop = (list: Arg, element: Arg, attrs?: Of<'list.pop'>): Value[] =>
  bindAll('list.pop', [list, element], attrs);
export const listGather = (list: Arg, indices: Arg, element: Arg, attrs?: Of<'list.gather'>): Value =>
  bind('list.gather', [list, indices, element], attrs);
export const listScatter = (list: Arg, rows: Arg, indices: Arg, attrs?: Of<'list.scatter'>): Value =>
  bind('list.scatter', [list, rows, indices], attrs);
export const listStack = (list: Arg, element: Arg, attrs?: Of<'list.stack'>): Value =>
  bind('list.stack', [list, element], attrs);
export const listConcat = (list: Arg, element: Arg, attrs?: Of<'list.concat'>): Value[] =>
  bindAll('list.concat', [list, element], attrs);
export const listAdd = (a: Arg, b: Arg): Value => bind('list.add', [a, b]);

export const tableBuild = (keys: Arg, values: Arg): Value => bind('table.build', [keys, values]);
export const tableFind = (table: Arg, keys: Arg, fallback: Arg): Value => bind('table.find', [table, keys, fallback]);
export const tableSize = (table: Arg): Value => bind('table.size', [table]);

export const stringsJoin = (parts: readonly Arg[], attrs?: Of<'strings.join'>): Value =>
  bind('strings.join', parts, attrs);
export const stringsSplit = (x: Arg, separator: Arg, attrs?: Of<'strings.split'>): Value[] =>
  bindAll('strings.split', [x, separator], attrs);
export const stringsNGrams = (x: Arg, splits: Arg, attrs?: Of<'strings.nGrams'>): Value[] =>
  bindAll('strings.nGrams', [x, splits], attrs);
export const stringsToHashBucketFast = (x: Arg, attrs?: Of<'strings.toHashBucketFast'>): Value =>
  bind('strings.toHashBucketFast', [x], attrs);
export const stringsHash = (x: Arg, key?: Arg, attrs?: Of<'strings.hash'>): Value =>
  bind('strings.hash', key === undefined ? [x] : [x, key], attrs);
export const stringsLowerAscii = (x: Arg): Value => bind('strings.lowerAscii', [x]);
export const hostCall = (inputs: readonly Arg[], attrs?: Of<'host.call'>): Value[] =>
  bindAll('host.call', inputs, attrs);
export const decodeWav = (file: Arg, attrs?: Of<'decodeWav'>): Value[] => bindAll('decodeWav', [file], attrs);
