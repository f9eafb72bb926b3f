// The indexes of HDF5: B-trees of both versions, and the fractal heap that the second points into.
import { Cursor, type FileSpace } from './cursor.js';

/** The key and the address of each leaf under a B-tree of version 1. */
export function leavesOfTree(file: FileSpace, root: number | undefined, keyBytes: number): [Cursor, number?][] {
  const leaves: [Cursor, number?][] = [];
  const nodes = [root];
  for (const address of nodes) {
    const node = file.at(address).expect('TREE').skip(1);
    const [level, count] = [node.unsigned(1), node.unsigned(2)];
    node.skip(2 * file.addressWidth);
    for (let i = 0; i < count; i++) {
      file.countRecord();
      const [key, child] = [node.part(keyBytes), node.address()];
      if (level > 0) nodes.push(child);
      else leaves.push([key, child]);
    }
  }
  return leaves;
}

const bytesToCount = (most: number): number => Math.floor(Math.log2(Math.max(most, 1)) / 8) + 1;
/** A signature, a version, a type and a checksum. */
const NODE_OVERHEAD = 10;
/** A tree this deep would hold more records than any file can. */
const DEEPEST_TREE = 16;

/** The records of a B-tree of version 2. */
function recordsOfTree(file: FileSpace, address: number | undefined): Cursor[] {
  const header = file.at(address).expect('BTHD').skip(2);
  const [nodeBytes, recordBytes, depth] = [header.unsigned(4), header.unsigned(2), header.unsigned(2)];
  if (recordBytes === 0 || depth > DEEPEST_TREE) file.damaged('an index is malformed');
  // A pointer to a child counts its records and all those below it, in as few bytes as the fullest node needs.
  let most = Math.floor((nodeBytes - NODE_OVERHEAD) / recordBytes);
  const countWidth = bytesToCount(most);
  const totalWidths = [0];
  for (let level = 1; level < depth; level++) {
    const pointerBytes = file.addressWidth + countWidth + totalWidths[level - 1];
    const own = Math.floor((nodeBytes - NODE_OVERHEAD - pointerBytes) / (recordBytes + pointerBytes));
    most = (own + 1) * most + own;
    totalWidths.push(bytesToCount(most));
  }
  const records: Cursor[] = [];
  const visit = (at: number | undefined, count: number, level: number): void => {
    const node = file.at(at).expect(level > 0 ? 'BTIN' : 'BTLF');
    node.skip(2);
    for (let i = 0; i < count; i++) {
      file.countRecord();
      records.push(node.part(recordBytes));
    }
    for (let i = 0; level > 0 && i <= count; i++) {
      visit(node.address(), node.unsigned(countWidth), level - 1);
      node.skip(totalWidths[level - 1]);
    }
  };
  const [root, count] = [header.skip(2).address(), header.unsigned(2)];
  if (root !== undefined) visit(root, count, depth);
  return records;
}

/** Gives the object that an ID stands for. */
function fractalHeap(file: FileSpace, address: number): (id: Cursor) => Cursor {
  const header = file.at(address).expect('FRHP').skip(3);
  if (header.unsigned(2) !== 0) file.unsupported('compressed links');
  const largestObject = header.skip(1).unsigned(4);
  const largeObjects = header.skip(file.lengthWidth).address();
  const columns = header.skip(9 * file.lengthWidth + file.addressWidth).unsigned(2);
  const [smallestBlock, largestBlock] = [header.length(), header.length()];
  const offsetWidth = Math.ceil(header.unsigned(2) / 8);
  const [root, rootRows] = [header.skip(2).address(), header.unsigned(2)];
  if (columns === 0 || smallestBlock === 0) file.damaged('a heap is malformed');

  // Blocks come in rows, and each row after the second has blocks of twice the size.
  const find = (table: number | undefined, offset: number, depth: number): Cursor => {
    const row = Math.max(0, Math.floor(Math.log2(offset / (smallestBlock * columns))) + 1);
    const size = smallestBlock * 2 ** Math.max(0, row - 1);
    const inRow = offset - (row === 0 ? 0 : size * columns);
    const entries = file.at(table).expect('FHIB');
    entries.skip(1 + offsetWidth + file.addressWidth * (1 + row * columns + Math.floor(inRow / size)));
    if (size <= largestBlock) return file.at(entries.address()).skip(inRow % size);
    return depth < DEEPEST_TREE ? find(entries.address(), inRow % size, depth + 1) : file.damaged('a heap is too deep');
  };
  const findLarge = (key: number): Cursor => {
    for (const record of recordsOfTree(file, largeObjects)) {
      const [at, length] = [record.address(), record.length()];
      if (record.length() === key) return file.at(at, length);
    }
    return file.damaged('a heap lacks an object');
  };
  return (id) => {
    if (id.unsigned(1) !== 0) return findLarge(id.unsigned(id.left));
    const offset = id.unsigned(offsetWidth);
    const length = id.unsigned(bytesToCount(Math.min(largestBlock - 1, largestObject)));
    return (rootRows === 0 ? file.at(root).skip(offset) : find(root, offset, 0)).part(length);
  };
}

/** Where the heap's ID is in a record of each index of names, and the width of the counter in the message. */
const DENSE = { links: { start: 4, length: 7, counter: 8 }, attributes: { start: 0, length: 8, counter: 2 } };

/** The link or attribute messages that an object with many keeps outside its header. `info` says where. */
export function denseMessages(file: FileSpace, info: Uint8Array | undefined, kind: keyof typeof DENSE): Uint8Array[] {
  if (info === undefined) return [];
  const { start, length, counter } = DENSE[kind];
  const fields = new Cursor(info, file).skip(1);
  const heap = fields.skip(fields.unsigned(1) & 1 ? counter : 0).address();
  if (heap === undefined) return [];
  const objectOf = fractalHeap(file, heap);
  return recordsOfTree(file, fields.address()).map((record) => objectOf(record.skip(start).part(length)).bytes);
}
