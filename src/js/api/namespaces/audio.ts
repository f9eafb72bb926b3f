import type { Arg } from '../../graph/dispatch/bind.js';
import { readInput } from '../../graph/dispatch/inputs.js';
import type { NameOption, Operand, Result } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { typeNamed } from '../../runtime/dtypes.js';
import { compose } from '../calling/invoke.js';

/** Options of `audio.decodeWav`. */
export interface WavOptions extends NameOption {
  /** As many as the file has by default. More repeat its last one. */
  desiredChannels?: number;
  /** As many as the file has by default. More are silent. */
  desiredSamples?: number;
}

/** The bytes of a WAV file of 16-bit PCM, as float32 from -1 to 1 of shape `[samples, channels]`, and its rate in hertz. */
export const decodeWav: <X extends Operand>(
  contents: X,
  options?: WavOptions,
) => { audio: Result<X, 'float32'>; sampleRate: Result<X, 'int32'> } = (...args) =>
  compose(
    'audio.decodeWav',
    'contents; desiredChannels desiredSamples',
    args,
    (contents: Arg, { desiredChannels, desiredSamples }: WavOptions) => {
      const file = contents instanceof Uint8Array ? readInput('', contents, typeNamed('string')) : contents;
      const [audio, sampleRate] = ops.decodeWav(file, { desiredChannels, desiredSamples });
      return { audio, sampleRate };
    },
  );
