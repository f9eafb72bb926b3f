import * as tf from 'tensorcast';

/** The most tensor bytes that `call` held at once, beyond those of its result. @param {() => tf.Tensor} call */
export function bytesBeyondOutput(call) {
  tf.resetPeakMemory();
  const output = call();
  const { peakBytes, numBytes } = tf.memory();
  output.dispose();
  return peakBytes - numBytes;
}
