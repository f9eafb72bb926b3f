// The numbers of the HDF5 File Format Specification, version 3.0, that reading and writing share.

export const SIGNATURE = Uint8Array.of(0x89, 0x48, 0x44, 0x46, 0x0d, 0x0a, 0x1a, 0x0a);

/** The types of an object header's messages. */
export const MESSAGE = {
  dataspace: 0x01,
  linkInfo: 0x02,
  datatype: 0x03,
  link: 0x06,
  externalFiles: 0x07,
  layout: 0x08,
  groupInfo: 0x0a,
  filters: 0x0b,
  attribute: 0x0c,
  continuation: 0x10,
  symbolTable: 0x11,
  attributeInfo: 0x15,
} as const;

/** The classes of a datatype. */
export const CLASS = { integer: 0, float: 1, string: 3, opaque: 5, enumeration: 8, variableLength: 9 } as const;

/** The ways that a dataset's values are laid out. */
export const LAYOUT = { compact: 0, contiguous: 1, chunked: 2, virtual: 3 } as const;

export const roundUpTo8 = (length: number): number => Math.ceil(length / 8) * 8;

export const isHdf5 = (bytes: Uint8Array): boolean => SIGNATURE.every((byte, i) => bytes[i] === byte);
