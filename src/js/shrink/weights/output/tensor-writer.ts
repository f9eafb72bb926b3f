import { concatenate, packNibbles } from '../../../formats/bytes.js';
import type { Fail } from '../../../formats/failure.js';
import type { Extent } from '../../../formats/safetensors/header.js';
import type { TensorSpec } from '../../../formats/safetensors/quantized-layout.js';
import { sizeOf } from '../../../runtime/core/stored.js';
import { dtypeInfo } from '../../../runtime/dtypes.js';
import { packedReader, type ReadElements } from '../input/stored-tensor.js';
import type { WritableFile } from './writable-file.js';

/** Appends the elements of one tensor to its place in the output. */
export class TensorWriter {
  private position: number;
  /** 4-bit values yet to come, if the file packs them. */
  private nibblesLeft: number;
  /** A last 4-bit value that waits for its partner in the next piece. */
  private unpaired: Uint8Array = new Uint8Array(0);

  constructor(
    private readonly file: WritableFile,
    private readonly spec: TensorSpec,
    private readonly extent: Extent,
    packsNibbles: boolean | undefined,
    private readonly fail: Fail,
  ) {
    this.position = extent.start;
    this.nibblesLeft = packsNibbles && dtypeInfo(spec.dtype).bits === 4 ? sizeOf(spec.shape) : 0;
  }

  /** Takes elements as `Tensor.bytes` gives them. */
  append(elements: Uint8Array): Promise<void> {
    const bytes = this.nibblesLeft ? this.pack(elements) : elements;
    this.position += bytes.length;
    return this.file.write(bytes, this.position - bytes.length);
  }

  /** Reads the finished tensor back from a safetensors file. */
  reread(): ReadElements {
    const { file, fail } = this;
    return packedReader({ read: (start, length) => file.read(start, length), fail }, this.extent, this.spec.dtype);
  }

  private pack(elements: Uint8Array): Uint8Array {
    this.nibblesLeft -= elements.length;
    const values = this.unpaired.length ? concatenate([this.unpaired, elements], this.fail) : elements;
    const ready = values.length - (this.nibblesLeft ? values.length % 2 : 0);
    this.unpaired = values.subarray(ready);
    return packNibbles(values.subarray(0, ready));
  }
}
