// What the decoders of pictures share.
import { rejectValue } from '../../lib/host-op.js';
import { refuse } from '../../runtime/errors.js';

/** Samples by rows, with the channels of a pixel together. */
export interface Picture {
  readonly height: number;
  readonly width: number;
  readonly channels: number;
  readonly data: Uint8Array | Uint16Array;
}

export const MOST_PIXELS = 2 ** 26;

/** Refuses the size that a header claims, before anything is allocated for it. */
export function checkPictureSize(height: number, width: number): void {
  if (!(height > 0 && width > 0)) rejectValue('the picture is damaged: it has no pixels');
  if (height * width > MOST_PIXELS) {
    refuse(
      'LIMIT_EXCEEDED',
      '',
      `the picture is ${width} by ${height}, which is more pixels than the limit of ${MOST_PIXELS}`,
    );
  }
}

/** Runs a library's decoder, any error of which is about the file. */
export function decodeWith<T>(format: string, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    return rejectValue(
      `the ${format} is truncated, damaged or of a kind that is not supported (${(error as Error).message})`,
    );
  }
}
