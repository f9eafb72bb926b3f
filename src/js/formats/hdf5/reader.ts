// Reads the groups, arrays and attributes of an HDF5 file as they are asked for.

import { quote } from '../../runtime/errors.js';
import { decodeText } from '../../runtime/text.js';
import type { Fail } from '../failure.js';
import { LONGEST_NAME } from '../limits.js';
import type { TensorDef } from '../tensor-def.js';
import { Cursor, FileSpace, upToNul } from './cursor.js';
import { readDataset } from './dataset.js';
import { isHdf5, MESSAGE, roundUpTo8, SIGNATURE } from './format.js';
import { type Messages, readMessages } from './object-header.js';
import { denseMessages, leavesOfTree } from './trees.js';
import { byteLengthOf, elementsOf, readElementType, readShape } from './values.js';

type Link = [name: string, address: number | undefined];

const HAS_CREATION_ORDER = 0x04;
const HAS_LINK_TYPE = 0x08;
const HAS_CHARACTER_SET = 0x10;
const SOFT_LINK = 1;
const SOFT_SYMBOL = 2;

function nameOf(file: FileSpace, bytes: Uint8Array): string {
  file.countBytes(bytes.length);
  return decodeText(bytes);
}

function readLink(link: Cursor): Link {
  const flags = link.skip(1).unsigned(1);
  const type = flags & HAS_LINK_TYPE ? link.unsigned(1) : 0;
  link.skip((flags & HAS_CREATION_ORDER ? 8 : 0) + (flags & HAS_CHARACTER_SET ? 1 : 0));
  const name = nameOf(link.file, link.take(link.unsigned(1 << (flags & 3))));
  if (type === SOFT_LINK) link.file.unsupported(`the soft link ${quote(name)}`);
  if (type !== 0) link.file.fail(`its HDF5 links ${quote(name)} to another file, and such links are never followed`);
  return [name, link.address()];
}

function readSymbolTable(table: Cursor): Link[] {
  const { file } = table;
  const [tree, heap] = [table.address(), file.at(table.address()).expect('HEAP')];
  const names = file.at(heap.skip(4 + 2 * file.lengthWidth).address()).bytes;
  return leavesOfTree(file, tree, file.lengthWidth).flatMap(([, address]) => {
    const node = file.at(address).expect('SNOD').skip(2);
    return Array.from({ length: node.unsigned(2) }, (): Link => {
      file.countRecord();
      const [start, header] = [node.length(), node.address()];
      const name = nameOf(file, upToNul(names.subarray(start, start + LONGEST_NAME)));
      if (node.part(24).unsigned(4) === SOFT_SYMBOL) file.unsupported(`the soft link ${quote(name)}`);
      return [name, header];
    });
  });
}

/** Its name, and what reads its value: an attribute that nobody asks for may be of any type. */
function readAttribute(attribute: Cursor): [string, () => TensorDef] {
  const { file } = attribute;
  const version = attribute.unsigned(2) & 0xff;
  const sizes = [attribute.unsigned(2), attribute.unsigned(2), attribute.unsigned(2)];
  attribute.skip(version === 3 ? 1 : 0);
  const [name, type, space] = sizes.map((size) => attribute.take(version === 1 ? roundUpTo8(size) : size));
  const data = attribute.take(attribute.left);
  const read = (): TensorDef => {
    const [element, shape] = [readElementType(new Cursor(type, file)), readShape(new Cursor(space, file))];
    return elementsOf(file, new Cursor(data, file).take(byteLengthOf(shape, element)), element, shape);
  };
  return [nameOf(file, upToNul(name)), read];
}

/** A group or an array. */
export class Hdf5Node {
  readonly #file: FileSpace;
  readonly #messages: Messages;
  readonly #opened = new Map<string, Hdf5Node>();
  #links: Map<string, number | undefined> | undefined;
  #attributes: Map<string, () => TensorDef> | undefined;

  constructor(file: FileSpace, address: number | undefined) {
    this.#file = file;
    this.#messages = readMessages(file, address);
  }

  /** The names of a group's members. */
  get names(): string[] {
    return [...this.#members().keys()];
  }

  /** The member at a path such as `layers/dense/vars`. */
  get(path: string): Hdf5Node | undefined {
    let node: Hdf5Node | undefined = this;
    for (const name of path.split('/')) if (node && name !== '') node = node.#member(name);
    return node;
  }

  /** The values of an array. */
  read(): TensorDef {
    return readDataset(this.#file, this.#messages);
  }

  /** The strings of an attribute, or undefined if there is no such attribute. */
  texts(name: string): string[] | undefined {
    this.#attributes ??= new Map(this.#all(MESSAGE.attribute, MESSAGE.attributeInfo, 'attributes').map(readAttribute));
    const data = this.#attributes.get(name)?.().data;
    if (data === undefined || Array.isArray(data)) return data?.map((bytes) => decodeText(bytes));
    // NumPy makes floats of an empty list.
    return data.length === 0 ? [] : this.#file.damaged(`the attribute ${quote(name)} is not text`);
  }

  #all(type: number, infoType: number, kind: 'links' | 'attributes'): Cursor[] {
    const dense = denseMessages(this.#file, this.#messages.get(infoType)?.[0], kind);
    return [...(this.#messages.get(type) ?? []), ...dense].map((bytes) => new Cursor(bytes, this.#file));
  }

  #members(): Map<string, number | undefined> {
    const table = this.#messages.get(MESSAGE.symbolTable)?.[0];
    this.#links ??= new Map(
      table
        ? readSymbolTable(new Cursor(table, this.#file))
        : this.#all(MESSAGE.link, MESSAGE.linkInfo, 'links').map(readLink),
    );
    return this.#links;
  }

  #member(name: string): Hdf5Node | undefined {
    if (!this.#opened.has(name) && this.#members().has(name)) {
      this.#opened.set(name, new Hdf5Node(this.#file, this.#members().get(name)));
    }
    return this.#opened.get(name);
  }
}

/** The root group. */
export function openHdf5(bytes: Uint8Array, fail: Fail): Hdf5Node {
  if (!isHdf5(bytes)) fail('it is not an HDF5 file');
  const file = new FileSpace(bytes, fail);
  const superblock = file.at(SIGNATURE.length);
  const version = superblock.unsigned(1);
  if (version > 3) file.unsupported(`a superblock of version ${version}`);
  superblock.skip(version < 2 ? 4 : 0);
  [file.addressWidth, file.lengthWidth] = [superblock.unsigned(1), superblock.unsigned(1)];
  if (![file.addressWidth, file.lengthWidth].every((width) => width === 4 || width === 8)) {
    file.damaged('its addresses have no usual width');
  }
  const end = superblock.skip([9, 13, 1, 1][version] + 2 * file.addressWidth).address() ?? 0;
  if (end > bytes.length) fail(`it is truncated: it has ${bytes.length} of its ${end} bytes`);
  return new Hdf5Node(file, superblock.skip(version < 2 ? 2 * file.addressWidth : 0).address());
}
