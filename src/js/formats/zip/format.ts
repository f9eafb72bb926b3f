// Names and numbers from PKWARE's APPNOTE, the zip specification.

export const LOCAL_HEADER = 0x04034b50;
export const DIRECTORY_ENTRY = 0x02014b50;
export const DIRECTORY_END = 0x06054b50;
export const ZIP64_DIRECTORY_END = 0x06064b50;
export const ZIP64_LOCATOR = 0x07064b50;
export const ZIP64_EXTRA_FIELD = 1;
/** In a 32-bit field, says that the value is in a ZIP64 record. */
export const SEE_ZIP64 = 0xffffffff;

export const STORED = 0;
export const DEFLATED = 8;

export interface ZipMember {
  name: string;
  method: number;
  crc: number;
  size: number;
  storedSize: number;
  /** The position of the member's local header. */
  headerStart: number;
}
